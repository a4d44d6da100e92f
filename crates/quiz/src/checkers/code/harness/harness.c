#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void grasp_stop(const char *text) {
    printf("\n" GRASP_MARK " %s\n", text);
    fflush(stdout);
    _exit(0);
}

/* Runs before the answer's `main`, and tries each input in a process of its own. It returns only
   in a process that is to go on into `main`. */
static int grasp_try(void) {
    static int inputs[][2] = GRASP_INPUTS;
    for (unsigned index = 0; index < sizeof inputs / sizeof inputs[0]; index++) {
        int status = 0;
        fflush(stdout);
        pid_t child = fork();
        if (child < 0) grasp_stop("processes");
        if (child == 0) {
            /* Processor time, which a busy machine does not use up. */
            struct itimerval limit = {{0, 0}, {0, 500000}};
            setitimer(ITIMER_VIRTUAL, &limit, NULL);
#ifdef GRASP_ENTRY
            double value = (double)GRASP_ENTRY(inputs[index][0], inputs[index][1]);
            printf("\n" GRASP_MARK " value %.17g\n", value);
            fflush(stdout);
            _exit(0);
#else
            char text[32];
            int ends[2];
            int length = snprintf(text, sizeof text, "%d %d\n", inputs[index][0], inputs[index][1]);
            if (pipe(ends) != 0 || write(ends[1], text, length) != length) _exit(1);
            close(ends[1]);
            dup2(ends[0], 0);
            return 0;
#endif
        }
        waitpid(child, &status, 0);
        if (WIFSIGNALED(status)) {
            struct rusage used;
            getrusage(RUSAGE_CHILDREN, &used);
            if (used.ru_maxrss > 256 * 1024) grasp_stop("memory");
            if (WTERMSIG(status) == SIGVTALRM) grasp_stop("time");
            if (WTERMSIG(status) == SIGFPE) grasp_stop("error a division by zero");
            if (WTERMSIG(status) == SIGABRT) grasp_stop("error an assertion or an exception");
            if (WTERMSIG(status) == SIGSEGV) grasp_stop("error a stack overflow or a memory fault");
            _exit(1);
        }
#ifdef GRASP_ENTRY
        if (WEXITSTATUS(status) != 0) grasp_stop("error a call of exit");
#else
        printf("\n" GRASP_MARK " printed\n");
#endif
    }
    fflush(stdout);
    _exit(0);
}

#ifdef __cplusplus
/* As the last global, it is set after the answer's own. */
static int grasp_started = grasp_try();
#else
__attribute__((constructor)) static void grasp_start(void) { grasp_try(); }
#endif
