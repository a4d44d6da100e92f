#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each case has a process of its own, so that none leaves anything behind for the next. */
int main(void) {
    for (int place = 0; place < GRASP_CASES; place++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            struct itimerval limit = {{0, 0}, {0, 500000}};
            setitimer(ITIMER_VIRTUAL, &limit, NULL);
            grasp_call(place);
            printf("\n");
            fflush(stdout);
            _exit(42);
        }
        if (child > 0) waitpid(child, &status, 0);
        if (WIFEXITED(status) && WEXITSTATUS(status) == 42) continue;
        int is_late = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
        printf("\n" GRASP_MARK " %s\n", child < 0 ? "processes" : is_late ? "time" : "error a crash or a call of exit");
        break;
    }
    return 0;
}
