package mr.bridge;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.mapred.JobConf;

/**
 * How one attempt is run for {@code mr check}, {@code replay} or {@code trace}.
 *
 * <p>Such an attempt maps only the records that mr chooses, labels what it emits with its text,
 * sends its final records to mr as lines, and commits nothing. {@code study/mod.rs} says more.
 */
final class Study {
    /** The records that a mapper gets. */
    final RecordWindow window = new RecordWindow();

    private final List<String> changedSettings;
    private final Set<String> freshPackages;
    /** Whether the attempts share one fresh set of classes, as local mode's tasks share theirs. */
    private final boolean sharesClasses;

    /** Reads the end of a BEGIN request. */
    Study(Message request) {
        changedSettings = request.texts();
        freshPackages = new HashSet<>(request.texts());
        sharesClasses = request.flag();
    }

    /** Gives an attempt's settings the experiment's values, and its classes. */
    void apply(JobConf settings, OpenJob job) {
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
