package mr.bridge;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;

/** One task's copy of its job's settings. */
final class TaskSettings extends JobConf {
    TaskSettings(JobConf ofJob) {
        super(ofJob);
    }

    /** Opening a file calls this twice, and Hadoop's own version copies every setting first. */
    @Override
    public Map<String, String> getPropsWithPrefix(String prefix) {
        Map<String, String> found = new HashMap<>();
        for (Object key : getProps().keySet()) {
            if (key instanceof String name && name.startsWith(prefix)) {
                found.put(name.substring(prefix.length()), get(name));
            }
        }
        return found;
    }
}
