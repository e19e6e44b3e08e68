package mr.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.security.Credentials;

/** The driver's side of a job that mr is running. */
final class SubmittedJob implements Runnable {
    /** A status call waits this long for the end, so the client need not sleep between calls. */
    private static final long WAIT_MILLISECONDS = 50;

    private static final AtomicLong NEXT_TOKEN = new AtomicLong();
    private static final Map<Long, SubmittedJob> BY_TOKEN = new ConcurrentHashMap<>();
    private static final Map<String, SubmittedJob> BY_ID = new ConcurrentHashMap<>();

    /** Names the job to mr before it has an id. */
    final long token = NEXT_TOKEN.incrementAndGet();

    private final CountDownLatch ended = new CountDownLatch(1);
    private final String name;
    private final long startTime = System.currentTimeMillis();
    private volatile JobConf settings;
    private Connection connection;
    private org.apache.hadoop.mapred.JobID id;
    private String jobFile;
    private volatile JobStatus status;
    private volatile List<String> counterFields = List.of();

    /** A status whose end Hadoop's own class would not let us set. */
    private static final class Status extends org.apache.hadoop.mapred.JobStatus {
        Status(SubmittedJob job, State state, String failure) {
            super(job.id, progress(state), progress(state), state.getValue(),
                    Launch.USER, job.name, job.jobFile, "");
            setStartTime(job.startTime);
            if (state != State.RUNNING) {
                setFinishTime(System.currentTimeMillis());
            }
            if (!failure.isEmpty()) {
                setFailureInfo(failure);
            }
        }

        private static float progress(State state) {
            return state == State.SUCCEEDED ? 1 : 0;
        }
    }

    SubmittedJob(JobConf settings, Credentials credentials) {
        this.settings = settings;
        this.name = settings.getJobName();
        settings.setCredentials(credentials);
        Limits.init(settings);
    }

    static SubmittedJob find(JobID id) {
        return BY_ID.get(id.toString());
    }

    static List<SubmittedJob> all() {
        return new ArrayList<>(BY_ID.values());
    }

    /** The settings of a job that this JVM has submitted, or null if another JVM has. */
    static JobConf settingsOf(long token) {
        SubmittedJob job = BY_TOKEN.get(token);
        return job == null ? null : job.settings;
    }

    static void awaitAll() throws InterruptedException {
        for (SubmittedJob job : all()) {
            job.ended.await();
        }
    }

    /** Hands the job to mr, and returns once it is staged. */
    JobStatus start(Message submission) throws IOException {
        BY_TOKEN.put(token, this);
        connection = Connection.toMr();
        connection.send(submission);
        Message answer = connection.receive();
        if (answer.tag == Tag.REFUSED) {
            forget();
            throw new Refusal(answer.text());
        }
        id = org.apache.hadoop.mapred.JobID.forName(answer.text());
        jobFile = answer.text();
        JobStatus running = new Status(this, JobStatus.State.RUNNING, "");
        status = running;
        BY_ID.put(id.toString(), this);
        // As in local mode, a running job keeps the JVM alive after main has returned.
        Thread waiter = new Thread(this, "mr-job");
        waiter.setDaemon(false);
        waiter.start();
        return running;
    }

    /** mr could not stage a job, and has kept the error to show if the driver dies of this. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    /** Waits for the job's end. */
    @Override
    public void run() {
        try {
            Message end = connection.receive();
            JobStatus.State state = JobStatus.State.valueOf(end.text());
            String failure = end.text();
            counterFields = end.texts();
            status = new Status(this, state, failure);
            forget();
        } catch (IOException lost) {
            status = new Status(this, JobStatus.State.FAILED, lost.toString());
        } finally {
            ended.countDown();
        }
    }

    /** Lets go of what a driver that loops would otherwise pile up. */
    private void forget() throws IOException {
        BY_TOKEN.remove(token);
        settings = null;
        connection.close();
        connection = null;
    }

    JobStatus status() {
        return status;
    }

    JobStatus awaitStatus() throws InterruptedException {
        ended.await(WAIT_MILLISECONDS, TimeUnit.MILLISECONDS);
        return status;
    }

    Counters counters() {
        Counters counters = new Counters();
        List<String> fields = counterFields;
        for (int index = 0; index < fields.size(); index += 3) {
            long value = Long.parseLong(fields.get(index + 2));
            counters.findCounter(fields.get(index), fields.get(index + 1)).setValue(value);
        }
        return counters;
    }

    void kill() throws IOException {
        try (Connection another = Connection.toMr()) {
            another.send(new Message(Tag.KILL).number(token));
        }
    }
}
