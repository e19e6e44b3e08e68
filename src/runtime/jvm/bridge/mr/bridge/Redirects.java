package mr.bridge;

import java.io.File;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Leads the paths under a running job's output into the hidden folder in which mr builds it.
 *
 * <p>So tasks, committers and the driver all see the output under its own name, while on disk it
 * appears only when the job has succeeded.
 */
final class Redirects {
    private static final Map<String, String> HIDDEN_BY_OUTPUT = new ConcurrentHashMap<>();

    private Redirects() {}

    static void add(File output, File hidden) {
        HIDDEN_BY_OUTPUT.put(output.getPath(), hidden.getPath());
    }

    static void remove(File output) {
        HIDDEN_BY_OUTPUT.remove(output.getPath());
    }

    /** Returns the very same object if the file is not redirected. */
    static File apply(File file) {
        String path = file.getPath();
        String longest = "";
        String hidden = null;
        for (Map.Entry<String, String> redirect : HIDDEN_BY_OUTPUT.entrySet()) {
            String output = redirect.getKey();
            boolean isInside = path.startsWith(output)
                    && (path.length() == output.length() || path.charAt(output.length()) == '/');
            if (isInside && output.length() > longest.length()) {
                longest = output;
                hidden = redirect.getValue();
            }
        }
        return hidden == null ? file : new File(hidden + path.substring(longest.length()));
    }
}
