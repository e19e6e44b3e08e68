package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** The tasks' side of a job: its settings, its classes, and its committer's job-wide work. */
final class OpenJob {
    /** How long an aborted job waits for its tasks to notice. */
    private static final long STOP_MILLISECONDS = 2000;
    private static final Map<Long, OpenJob> BY_TOKEN = new ConcurrentHashMap<>();

    final JobID id;
    final JobConf settings;
    final boolean isSortedByMr;
    /** What a study's round trips have found, by the name of the class. */
    final Map<String, RoundTrips.Mismatch> mismatches = new ConcurrentHashMap<>();
    final boolean isPartitionedByMr;
    final boolean hasCombiner;
    final KeyGroups.Known knownGroups = new KeyGroups.Known();
    /** Whether its attempts are run for a tool, so that nothing is to be set up or committed. */
    final boolean isStudied;
    /** Where relative paths start. Null if that is this JVM's own folder. */
    final File workingFolder;
    /** The threads that are running its tasks. */
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    private final long token;
    /** The packages of which each task gets its own classes. */
    private final Set<String> freshPackages;
    /** The output folder and the hidden one that stands for it. Both are empty if there is none. */
    private final File output;
    private final File hidden;
    private OutputCommitter committer;
    private ClassLoader commonLoader;
    private volatile boolean isAborted;

    /** Reads what {@code opening.rs} has sent. */
    OpenJob(Message message) throws IOException {
        token = message.number();
        id = JobID.forName(message.text());
        JobConf submitted = SubmittedJob.settingsOf(token);
        settings = submitted != null ? submitted : new JobConf();
        if (submitted == null) {
            // This thread may have worked for another job, whose loader it still has.
            settings.setClassLoader(UserLoader.INSTANCE);
        }
        List<String> added = message.texts();
        for (int index = 0; index < added.size(); index += 2) {
            settings.set(added.get(index), added.get(index + 1));
        }
        UserLoader.INSTANCE.addShipped(message.texts());
        isStudied = message.flag();
        // Nothing follows for a study, which writes no output and leaves all order to the JVM.
        freshPackages = isStudied ? Set.of() : new HashSet<>(message.texts());
        output = new File(isStudied ? "" : message.text());
        hidden = new File(isStudied ? "" : message.text());
        isSortedByMr = !isStudied && message.flag();
        isPartitionedByMr = !isStudied && message.flag();
        hasCombiner = !isStudied && message.flag();
        URI working = new Path(settings.get(MRJobConfig.WORKING_DIR, "/")).toUri();
        boolean isApart = settings.getBoolean(RelativePaths.IS_APART, false);
        boolean isLocal = "file".equals(working.getScheme());
        workingFolder = isApart && isLocal ? new File(working.getPath()) : null;
        Limits.init(settings);
        BY_TOKEN.put(token, this);
    }

    static OpenJob find(long token) throws IOException {
        OpenJob job = BY_TOKEN.get(token);
        if (job == null) {
            throw new IOException("the job has ended");
        }
        return job;
    }

    /** The loader for one task's classes. */
    ClassLoader taskLoader() {
        return loaderWith(freshPackages);
    }

    /** A loader in which these packages are new. */
    ClassLoader loaderWith(Set<String> packages) {
        ClassLoader shared = settings.getClassLoader();
        return packages.isEmpty() ? shared : new FreshLoader(shared, packages);
    }

    /** Likewise, but every call gives the same loader. */
    synchronized ClassLoader commonLoader(Set<String> packages) {
        if (commonLoader == null) {
            commonLoader = loaderWith(packages);
        }
        return commonLoader;
    }

    /** Returns whether the committer is Hadoop's for files, which always makes the folder. */
    boolean setUp() throws IOException, InterruptedException, ClassNotFoundException {
        if (isStudied) {
            TaskStderr.captureStdout();
            return false;
        }
        Thread.currentThread().setContextClassLoader(settings.getClassLoader());
        if (!hidden.getPath().isEmpty()) {
            Redirects.add(output, hidden);
        }
        if (settings.getUseNewMapper()) {
            TaskAttemptID first = new TaskAttemptID(new TaskID(id, TaskType.MAP, 0), 0);
            TaskAttemptContextImpl context = new TaskAttemptContextImpl(settings, first);
            var format = ReflectionUtils.newInstance(context.getOutputFormatClass(), settings);
            committer = format.getOutputCommitter(context);
        } else {
            committer = settings.getOutputCommitter();
        }
        committer.setupJob(new JobContextImpl(settings, id));
        return committer instanceof FileOutputCommitter
                || committer instanceof org.apache.hadoop.mapred.FileOutputCommitter;
    }

    void commit() throws IOException {
        Thread.currentThread().setContextClassLoader(settings.getClassLoader());
        committer.commitJob(new JobContextImpl(settings, id));
        close();
    }

    void abort() throws IOException, InterruptedException {
        isAborted = true;
        for (Thread thread : threads) {
            thread.interrupt();
        }
        long deadline = System.currentTimeMillis() + STOP_MILLISECONDS;
        while (!threads.isEmpty() && System.currentTimeMillis() < deadline) {
            Thread.sleep(1);
        }
        try {
            if (committer != null) {
                committer.abortJob(new JobContextImpl(settings, id), JobStatus.State.FAILED);
            }
        } finally {
            close();
        }
    }

    private void close() {
        BY_TOKEN.remove(token);
        Redirects.remove(output);
    }

    void checkNotAborted() {
        if (isAborted) {
            throw new IllegalStateException("the job has been stopped");
        }
    }
}
