package mr.bridge;

import java.io.Closeable;
import java.io.File;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileOutputFormat;

/** Tells mr what a studied attempt does with Hadoop's file systems and their streams. */
final class FileWatch {
    private final TaskAttempt attempt;
    private final Set<Output> openOutputs = ConcurrentHashMap.newKeySet();
    /** The shared file systems that the attempt has closed, each with the stack that did it. */
    private final Map<DiskFiles, StackTraceElement[]> closed = new ConcurrentHashMap<>();
    /** The stack that closed the file system of the job's output, or null. */
    private StackTraceElement[] closerOfOutput;
    private long recordsBeforeClosing;

    FileWatch(TaskAttempt attempt) {
        this.attempt = attempt;
    }

    /** The watch of this thread's attempt. Null unless that is being studied. */
    static FileWatch current() {
        TaskAttempt attempt = TaskAttempt.CURRENT.get();
        return attempt == null ? null : attempt.fileWatch;
    }

    /** A stream that remembers who opened it. */
    private final class Output extends FilterOutputStream {
        final StackTraceElement[] opener = new Throwable().getStackTrace();
        final DiskFiles files;
        final File file;

        Output(DiskFiles files, File file, OutputStream stream) {
            super(stream);
            this.files = files;
            this.file = file;
        }

        @Override
        public void write(byte[] bytes, int start, int length) throws IOException {
            noteUse(files, "written-after-close", file);
            out.write(bytes, start, length);
        }

        @Override
        public void close() throws IOException {
            openOutputs.remove(this);
            super.close();
        }
    }

    OutputStream created(DiskFiles files, File file, OutputStream stream) {
        if (!file.getParent().contains(attempt.id.toString()) && !isForLocalCopy()) {
            Study.notice("side-file", file.getPath());
        }
        Output output = new Output(files, file, stream);
        openOutputs.add(output);
        return output;
    }

    FSDataInputStream opened(DiskFiles files, File file, FSDataInputStream stream) {
        if (!isCalledByReader()) {
            Study.notice("opened", file.getPath());
        }
        return new FSDataInputStream(stream.getWrappedStream()) {
            private boolean isClosed;

            /** HDFS refuses even this, once the stream's file system is closed. */
            @Override
            public void close() throws IOException {
                if (!isClosed) {
                    noteUse(files, "read-after-close", file);
                }
                isClosed = true;
                super.close();
            }
        };
    }

    /** On a cluster such a copy lies on the node's own disk, and is no part of the result. */
    private static boolean isForLocalCopy() {
        String copier = LocalCopies.class.getName();
        return StackWalker.getInstance()
                .walk(calls -> calls.anyMatch(call -> call.getClassName().equals(copier)));
    }

    private static boolean isCalledByReader() {
        return StackWalker.getInstance()
                .walk(calls -> calls.anyMatch(call -> call.getClassName().endsWith("Reader")));
    }

    /** Closes a file system, and notes it if it is the one that Hadoop's cache gives everybody. */
    static void close(FileSystem whole, DiskFiles files, Closeable closing) throws IOException {
        FileWatch watch = current();
        boolean isShared = watch != null
                && !watch.closed.containsKey(files)
                && FileSystem.get(whole.getUri(), watch.attempt.settings) == whole;
        closing.close();
        if (isShared) {
            watch.noteClosing(files);
        }
    }

    private void noteClosing(DiskFiles files) {
        StackTraceElement[] closer = new Throwable().getStackTrace();
        closed.put(files, closer);
        Study.notice("closed", files.getUri().getScheme(), closer);
        // HDFS closes these along with itself.
        openOutputs.removeIf(output -> output.files == files);
        Path output = FileOutputFormat.getOutputPath(attempt.settings);
        String scheme = files.getUri().getScheme();
        if (output != null && scheme.equals(output.toUri().getScheme()) && isPartOpen()) {
            closerOfOutput = closer;
            recordsBeforeClosing = attempt.tally.recordsOut;
        }
    }

    /** A studied attempt opens no part, so this works out whether Hadoop's would be open now. */
    private boolean isPartOpen() {
        boolean isReducer = attempt.place.role.equals("reducer");
        if (!isReducer && attempt.settings.getNumReduceTasks() > 0) {
            return false;
        }
        String setting =
                attempt.isNewApi ? "mapreduce.job.outputformat.class" : "mapred.output.format.class";
        String format = attempt.settings.get(setting, "");
        if (format.endsWith("NullOutputFormat")) {
            return false;
        }
        if (format.endsWith("LazyOutputFormat")) {
            return attempt.tally.recordsOut > 0;
        }
        if (isReducer && !attempt.isNewApi) {
            // The old API opens the part only after the reducer's configure.
            return attempt.tally.groups != null && attempt.tally.groups.key != null;
        }
        return true;
    }

    /** Notes that something is done through a file system, if the attempt has closed it. */
    void noteUse(DiskFiles files, String kind, File file) {
        StackTraceElement[] closer = closed.get(files);
        if (closer != null) {
            Study.notice(kind, file.getPath(), closer);
        }
    }

    /** Comes when the user's mapper, combiner or reducer has returned. */
    void endCall() {
        if (closerOfOutput != null && attempt.tally.recordsOut > recordsBeforeClosing) {
            Study.notice("written-after-close", "", closerOfOutput);
        }
        closerOfOutput = null;
        for (Output output : openOutputs) {
            Study.notice("left-open", output.file.getPath(), output.opener);
        }
        closeStreams();
    }

    void closeStreams() {
        for (Output output : openOutputs) {
            try {
                output.close();
            } catch (IOException lost) {
                // The file is about to be thrown away.
            }
        }
    }
}
