package mr.bridge;

import java.io.IOException;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileOutputCommitter;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.ReflectionUtils;

/** The JVM's side of one attempt: its own settings, classes, counters, log and committer. */
final class TaskAttempt {
    /** The attempt that a thread works for. Threads that a task starts inherit it. */
    static final InheritableThreadLocal<TaskAttempt> CURRENT = new InheritableThreadLocal<>();

    private static final int LOG_BYTES = 16 << 10;

    final TaskWorker worker;
    final Connection connection;
    final OpenJob job;
    final TaskAttemptID id;
    final JobConf settings;
    /** Null unless a tool is studying the job. */
    final Study study;
    final boolean isNewApi;
    /** A mapper weighs about one record in so many, or none if it is 0. */
    int weighingInterval;
    final TaskReporter reporter = new TaskReporter(this);
    /** The attempt as the new API's formats see it. */
    final TaskAttemptContext context;
    final Failure.Place place = new Failure.Place();
    /** Says which record the current call has at hand. It is asked only after a failure. */
    Consumer<Failure.Place> recordFinder;
    Tally tally = new Tally();
    /** The mapper or reducer of the current call. */
    Object userCode;
    /** Null under the old API. */
    OutputFormat<Object, Object> outputFormat;
    OutputCommitter committer;
    /** Both are null unless a tool is studying the job. */
    final AttemptLocator locator;
    final FileWatch fileWatch;
    /** Set while this attempt has the JVM's reads recorded. */
    private LocalReads localReads;

    /** The attempt as committers see it, which suits both APIs. */
    private final TaskAttemptContextImpl committerContext;
    private final OutputBytes unsentLog = new OutputBytes();
    private boolean hasEnded;

    TaskAttempt(TaskWorker worker, Connection connection, Message request) throws IOException {
        this.worker = worker;
        this.connection = connection;
        job = OpenJob.find(request.number());
        boolean isMap = request.flag();
        TaskID task = new TaskID(job.id, isMap ? TaskType.MAP : TaskType.REDUCE, request.count());
        id = new TaskAttemptID(task, request.count());

        settings = new TaskSettings(job.settings);
        study = job.isStudied ? new Study(request) : null;
        locator = job.isStudied ? new AttemptLocator(connection) : null;
        fileWatch = job.isStudied ? new FileWatch(this) : null;
        if (study != null) {
            study.apply(settings, job);
        } else {
            settings.setClassLoader(job.taskLoader());
        }
        settings.set(MRJobConfig.TASK_ID, task.toString());
        settings.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
        settings.setBoolean(MRJobConfig.TASK_ISMAP, isMap);
        settings.setInt(MRJobConfig.TASK_PARTITION, task.getId());
        isNewApi = isMap ? settings.getUseNewMapper() : settings.getUseNewReducer();
        context = new org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl(
                settings, id, reporter);
        committerContext = new TaskAttemptContextImpl(settings, id);
    }

    /** A task that outlives its failed job must not make that job's output folder after all. */
    static void checkNotAbandoned() {
        TaskAttempt attempt = CURRENT.get();
        if (attempt != null && attempt.job.threads.contains(Thread.currentThread())) {
            attempt.job.checkNotAborted();
        }
    }

    @SuppressWarnings("unchecked")
    void setUp() throws IOException, InterruptedException, ClassNotFoundException {
        CURRENT.set(this);
        job.threads.add(Thread.currentThread());
        job.checkNotAborted();
        Thread.currentThread().setContextClassLoader(settings.getClassLoader());
        if (isNewApi) {
            Object format = ReflectionUtils.newInstance(context.getOutputFormatClass(), settings);
            outputFormat = (OutputFormat<Object, Object>) format;
            committer = outputFormat.getOutputCommitter(context);
        } else {
            committer = settings.getOutputCommitter();
        }
        Path output = FileOutputFormat.getOutputPath(settings);
        if (output != null) {
            Path work = output;
            if (committer instanceof FileOutputCommitter old) {
                work = old.getTaskAttemptPath(committerContext);
            }
            FileOutputFormat.setWorkOutputPath(settings, work);
        }
        committer.setupTask(committerContext);
    }

    /** The order in which the job sorts its keys. */
    KeyOrder sortOrder() {
        Class<?> keyClass = settings.getMapOutputKeyClass();
        if (study != null && settings.getBoolean(NoOrder.SETTING, false)) {
            return new KeyOrder(new NoOrder(), keyClass, settings);
        }
        return new KeyOrder(settings.getOutputKeyComparator(), keyClass, settings);
    }

    Failure.Place describePlace() {
        try {
            if (recordFinder != null) {
                recordFinder.accept(place);
            }
        } catch (RuntimeException readerIsBrokenToo) {
            place.key = null;
            place.value = null;
        }
        return place;
    }

    /** Says whether mr is waiting for the answer to a request, and so takes questions. */
    void setHeard(boolean isHeard) {
        if (locator != null) {
            locator.setHeard(isHeard);
        }
    }

    void watchReads(boolean isStart) throws IOException {
        if (isStart) {
            localReads = new LocalReads();
        } else {
            localReads.report();
        }
    }

    void commit() throws IOException {
        place.role = "";
        recordFinder = null;
        if (study == null && committer.needsTaskCommit(committerContext)) {
            committer.commitTask(committerContext);
        }
        end();
    }

    void abort() {
        try {
            if (study == null && committer != null) {
                committer.abortTask(committerContext);
            }
        } catch (IOException | RuntimeException alsoFailed) {
            // The attempt has failed already, and that failure is the one to report.
        }
        end();
    }

    private synchronized void end() {
        if (fileWatch != null) {
            fileWatch.closeStreams();
        }
        if (localReads != null) {
            localReads.close();
        }
        try {
            flushLog();
        } catch (IOException closed) {
            // mr has given the attempt up, with its log.
        }
        hasEnded = true;
        CURRENT.remove();
        job.threads.remove(Thread.currentThread());
        Thread.interrupted();
    }

    /** Takes bytes for the task's log. False if the attempt has ended. */
    synchronized boolean log(byte[] bytes, int start, int length) throws IOException {
        if (hasEnded) {
            return false;
        }
        unsentLog.write(bytes, start, length);
        // mr masks secrets frame by frame, so a frame ends with a line.
        boolean endsLine = length > 0 && bytes[start + length - 1] == '\n';
        if (unsentLog.length >= (endsLine ? LOG_BYTES : 64 * LOG_BYTES)) {
            flushLog();
        }
        return true;
    }

    /** Sends a frame that has no answer, unless the connection has passed to another attempt. */
    synchronized void tell(Message message) {
        try {
            if (!hasEnded) {
                connection.send(message);
            }
        } catch (IOException closed) {
            // mr has given the attempt up.
        }
    }

    synchronized void flushLog() throws IOException {
        int length = unsentLog.length;
        if (length > 0) {
            unsentLog.length = 0;
            connection.send(Tag.LOG, unsentLog.bytes, 0, length);
        }
    }
}
