package mr.bridge;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives Hadoop's relative paths their meaning in a JVM that has a folder apart from the user's.
 *
 * <p>On a cluster they start in the job's working directory. Only a name that the task's folder
 * has, such as a link to a cache file, stays there.
 */
final class RelativePaths {
    /** {@code opening.rs} sets this. */
    static final String IS_APART = "mr.task.folder.is-apart";

    private static final Path TASK_FOLDER = Path.of("").toAbsolutePath();
    /** The names in the task's folder that a task has said are local. */
    private static final Set<Path> LOCAL_NAMES = ConcurrentHashMap.newKeySet();

    private RelativePaths() {}

    /** Takes a file for which Hadoop has completed the path with the JVM's own folder. */
    static File resolve(File file) {
        TaskAttempt attempt = TaskAttempt.CURRENT.get();
        if (attempt == null || attempt.job.workingFolder == null || !isInTaskFolder(file)) {
            return file;
        }
        Path relative = TASK_FOLDER.relativize(file.toPath());
        Path first = relative.getName(0);
        if (LOCAL_NAMES.contains(first) || Files.exists(TASK_FOLDER.resolve(first))) {
            return file;
        }
        return new File(attempt.job.workingFolder, relative.toString());
    }

    static void keepLocal(org.apache.hadoop.fs.Path path) {
        File file = new File(path.toUri().getPath()).getAbsoluteFile();
        if (isInTaskFolder(file)) {
            LOCAL_NAMES.add(TASK_FOLDER.relativize(file.toPath()).getName(0));
        }
    }

    private static boolean isInTaskFolder(File file) {
        return file.toPath().startsWith(TASK_FOLDER);
    }
}
