import java.io.*;
import java.math.*;
import java.util.*;

class GraspHarness {
    static final int[][] INPUTS = GRASP_INPUTS;
    static final java.util.List<Object[]> CASES = new java.util.ArrayList<>();
    static final String SEPARATOR = "GRASP_SEPARATOR";
    static final PrintStream OUTPUT = System.out;
    static volatile int finished = 0;

    public static void main(String[] unused) throws Exception {
        Thread worker = new Thread(GraspHarness::tryAll);
        worker.start();
        long lastProgress = 0;
        for (int seen = -1; worker.isAlive(); worker.join(100)) {
            if (seen != finished) {
                seen = finished;
                lastProgress = processorTime();
            } else if (processorTime() - lastProgress > 1000) {
                stop("time");
            }
        }
        Runtime.getRuntime().halt(0);
    }

    // In milliseconds. A busy machine does not use it up.
    static long processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().map(time -> time.toMillis()).orElse(0L);
    }

    static void tryAll() {
        try {
            for (Scanner words = new Scanner(System.in); words.hasNext();) CASES.add((Object[]) GraspValues.read(words));
            for (java.lang.reflect.Method method : GRASP_OWNER.class.getDeclaredMethods()) {
                int count = !CASES.isEmpty() ? CASES.get(0).length : SEPARATOR.isEmpty() ? 2 : 1;
                if (method.getName().equals("GRASP_ENTRY") && method.getParameterCount() == count) {
                    tryMethod(method);
                    return;
                }
            }
        } catch (Throwable thrown) {
            Throwable error = thrown.getCause() == null ? thrown : thrown.getCause();
            if (error instanceof StackOverflowError) stop("recursion");
            if (!(error instanceof OutOfMemoryError)) stop("error " + error);
            stop(String.valueOf(error.getMessage()).contains("thread") ? "processes" : "memory");
        }
    }

    static void tryMethod(java.lang.reflect.Method method) throws Exception {
        method.setAccessible(true);
        Object owner = null;
        if (!java.lang.reflect.Modifier.isStatic(method.getModifiers())) {
            java.lang.reflect.Constructor<?> constructor = GRASP_OWNER.class.getDeclaredConstructor();
            constructor.setAccessible(true);
            owner = constructor.newInstance();
        }
        for (Object[] arguments : CASES) {
            for (int at = 0; at < arguments.length; at++) {
                arguments[at] = GraspValues.as(method.getGenericParameterTypes()[at], arguments[at]);
            }
            Object value = method.invoke(owner, arguments);
            // A method that gives nothing is taken to change its first argument.
            report("value " + GraspValues.json(method.getReturnType() == void.class ? arguments[0] : value));
            finished++;
        }
        Class<?>[] types = method.getParameterTypes();
        for (int[] pair : INPUTS) {
            if (SEPARATOR.isEmpty()) {
                report("value " + method.invoke(owner, as(types[0], pair[0]), as(types[1], pair[1])));
            } else {
                System.setIn(new ByteArrayInputStream((pair[0] + SEPARATOR + pair[1] + "\n").getBytes()));
                method.invoke(owner, (Object) new String[0]);
                report("printed");
            }
            finished++;
        }
    }

    static Object as(Class<?> type, int number) {
        if (type == BigInteger.class) return BigInteger.valueOf(number);
        if (type == Long.class) return Long.valueOf(number);
        return Integer.valueOf(number);
    }

    static void report(String text) {
        OUTPUT.print("\nGRASP_MARK " + text.replace('\n', ' ') + "\n");
        OUTPUT.flush();
    }

    static void stop(String text) {
        report(text);
        Runtime.getRuntime().halt(0);
    }
}
