package mr.bridge;

import java.io.IOException;
import java.util.Set;

/** Does what mr asks on one connection, and answers each request with DONE or FAILED. */
final class TaskWorker implements Runnable {
    /** Buffers that serve one task after another. */
    OutputBytes outputBuffer = new OutputBytes();
    RepeatIndex repeatIndex = new RepeatIndex();

    private final Connection connection;
    private TaskAttempt attempt;

    TaskWorker(Connection connection) {
        this.connection = connection;
    }

    @Override
    public void run() {
        try (connection) {
            while (true) {
                connection.send(answer(nextRequest()));
            }
        } catch (IOException closed) {
            // mr closes a connection to give up the attempt on it.
            abortAttempt();
        }
    }

    private Message nextRequest() throws IOException {
        if (attempt == null) {
            IdleSockets.add(connection);
        }
        try {
            return connection.receive();
        } finally {
            IdleSockets.remove(connection);
        }
    }

    private Message answer(Message request) throws IOException {
        TaskAttempt asked = attempt;
        try {
            if (asked != null) {
                asked.setHeard(true);
            }
            return perform(request);
        } catch (Throwable thrown) {
            // The heap may be full, and describing the failure needs some.
            outputBuffer = new OutputBytes();
            repeatIndex = new RepeatIndex();
            Failure.Place place = attempt == null ? new Failure.Place() : attempt.describePlace();
            Message failure = Failure.describe(thrown, place);
            abortAttempt();
            return failure;
        } finally {
            if (asked != null) {
                asked.setHeard(false);
            }
        }
    }

    private Message perform(Message request)
            throws IOException, InterruptedException, ClassNotFoundException {
        Message done = new Message(Tag.DONE);
        switch (request.tag) {
            case OPEN_JOB -> done.flag(new OpenJob(request).setUp());
            case COMMIT_JOB -> OpenJob.find(request.number()).commit();
            case ABORT_JOB -> OpenJob.find(request.number()).abort();
            case BEGIN -> begin(request);
            case MAP -> done = new MapCall(attempt).run(request);
            case COMBINE -> {
                int partition = request.count();
                int runs = request.count();
                done = new ReduceCall(attempt).combine(partition, runs);
            }
            case REDUCE -> done = new ReduceCall(attempt).reduce(request.count());
            case WATCH_READS -> attempt.watchReads(request.flag());
            case READ -> done = new ReadCall(attempt).run(request.bytes());
            case MAY_CUT -> {
                Object split = Splits.restore(request.bytes(), attempt.settings);
                done.flag(SplitFormat.of(split, attempt).mayBeCut());
            }
            case RANK -> done = RankCall.run(attempt, request.bytes());
            case MISMATCHES -> done = RoundTrips.report(attempt.job);
            case COMPARE -> done = CompareCall.run(attempt.settings, request);
            case HASH -> done = HashCall.run(attempt, request);
            case STATIC_FIELDS -> {
                ClassLoader drivers = attempt.job.settings.getClassLoader();
                done.texts(StaticFields.texts(request.texts(), drivers));
            }
            case COMMIT_ATTEMPT -> {
                attempt.commit();
                done.texts(attempt.reporter.counterFields());
                attempt = null;
            }
            default -> throw new IOException("unexpected request " + request.tag);
        }
        boolean isCall = Set.of(Tag.MAP, Tag.COMBINE, Tag.REDUCE).contains(request.tag);
        if (isCall && attempt.fileWatch != null) {
            attempt.fileWatch.endCall();
        }
        if (attempt != null) {
            attempt.flushLog();
        }
        return done;
    }

    private void begin(Message request)
            throws IOException, InterruptedException, ClassNotFoundException {
        attempt = new TaskAttempt(this, connection, request);
        attempt.setHeard(true);
        try {
            attempt.setUp();
        } finally {
            attempt.setHeard(false);
        }
    }

    private void abortAttempt() {
        if (attempt != null) {
            attempt.abort();
            attempt = null;
        }
    }
}
