package mr.bridge;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.mapred.JobConf;

/**
 * How one attempt is run for {@code mr check}, {@code replay} or {@code trace}.
 *
 * <p>Such an attempt maps only the records that mr chooses, labels what it emits with its text,
 * sends its final records to mr as lines, and commits nothing. {@code study/mod.rs} says more.
 */
final class Study {
    private static final int MAX_NOTICES = 1000;

    /** The records that a mapper gets. */
    final RecordWindow window = new RecordWindow();

    private final List<String> changedSettings;
    private final Set<String> freshPackages;
    /** Whether the attempts share one fresh set of classes, as local mode's tasks share theirs. */
    private final boolean sharesClasses;
    private final Set<String> noticed = ConcurrentHashMap.newKeySet();

    /** Reads the end of a BEGIN request. */
    Study(Message request) {
        changedSettings = request.texts();
        freshPackages = new HashSet<>(request.texts());
        sharesClasses = request.flag();
    }

    /** Tells mr, once for each attempt, what this thread's studied attempt is doing now. */
    static void notice(String kind, String subject) {
        notice(kind, subject, null);
    }

    /** Likewise for something that was done earlier, with this stack. Null stands for now. */
    static void notice(String kind, String subject, StackTraceElement[] stack) {
        TaskAttempt attempt = TaskAttempt.CURRENT.get();
        if (attempt == null || attempt.study == null) {
            return;
        }
        Set<String> noticed = attempt.study.noticed;
        if (noticed.size() >= MAX_NOTICES || !noticed.add(kind + " " + subject)) {
            return;
        }
        Message message = new Message(Tag.NOTICE).text(kind).text(subject);
        Failure.describe(stack != null ? stack : new Throwable().getStackTrace(), message);
        attempt.tell(message);
    }

    /** Gives an attempt's settings the experiment's values, and its classes. */
    void apply(JobConf settings, OpenJob job) {
        HashCall.skipIdentityHashes();
        for (int index = 0; index < changedSettings.size(); index += 2) {
            settings.set(changedSettings.get(index), changedSettings.get(index + 1));
        }
        if (sharesClasses) {
            settings.setClassLoader(job.commonLoader(freshPackages));
        } else {
            settings.setClassLoader(job.loaderWith(freshPackages));
        }
    }
}
