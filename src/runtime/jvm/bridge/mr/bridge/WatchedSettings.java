package mr.bridge;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;

/**
 * Notes what a checked driver sets on a Configuration after a job has copied it.
 *
 * <p>A Configuration keeps what code has set in its field {@code overlay}, which a copy clones.
 * This class takes the overlay's place, and so sees each change and each copy. A copy holds on to
 * its original's notes, so it does not matter if the original is collected.
 */
@SuppressWarnings("serial")
final class WatchedSettings extends Properties {
    private static Thread driver;

    /** Null unless a JobConf was copied from it. */
    private WatchedSettings original;
    /** Whether this belongs to a Job, whose changes are meant for that job alone. */
    private boolean isOfJob;
    private final Set<String> ownNames = new HashSet<>();
    /** What was set on the original between this copy and the making of a later job. */
    private final List<Change> missed = new CopyOnWriteArrayList<>();
    /** The copies that would miss a change now. */
    private final List<WatchedSettings> copies = new ArrayList<>();

    /** A call of {@code set}, and the place in the user's code that led to it. */
    private record Change(String name, String value, String place) {}

    /** Starts to watch the settings that this thread loads. */
    static void start() {
        driver = Thread.currentThread();
    }

    /** Called while a Configuration, which is then locked, looks for its files. */
    static void watchLoading() {
        if (Thread.currentThread() != driver) {
            return;
        }
        try {
            Field overlay = field("overlay");
            for (Object settings : allConfigurations()) {
                if (Thread.holdsLock(settings)
                        && !(overlay.get(settings) instanceof WatchedSettings)) {
                    WatchedSettings watched = new WatchedSettings();
                    if (overlay.get(settings) instanceof Properties earlier) {
                        watched.putAll(earlier);
                    }
                    overlay.set(settings, watched);
                }
            }
        } catch (ReflectiveOperationException otherHadoop) {
            driver = null;
        }
    }

    private static List<Object> allConfigurations() throws ReflectiveOperationException {
        synchronized (Configuration.class) {
            return new ArrayList<>(((Map<?, ?>) field("REGISTRY").get(null)).keySet());
        }
    }

    private static Field field(String name) throws NoSuchFieldException {
        Field field = Configuration.class.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** The name, the value and the place of each change that came too late for this job. */
    static List<String> missedBy(JobConf job) {
        Map<String, Change> late = new LinkedHashMap<>();
        Set<String> overridden = new HashSet<>();
        for (WatchedSettings copy = of(job); copy != null; copy = copy.original) {
            overridden.addAll(copy.ownNames);
            for (Change change : copy.missed) {
                if (!overridden.contains(change.name)) {
                    late.put(change.name, change);
                }
            }
        }
        List<String> fields = new ArrayList<>();
        for (Change change : late.values()) {
            if (!change.value.equals(job.getRaw(change.name))) {
                fields.addAll(List.of(change.name, change.value, change.place));
            }
        }
        return fields;
    }

    private static WatchedSettings of(JobConf job) {
        try {
            return field("overlay").get(job) instanceof WatchedSettings watched ? watched : null;
        } catch (ReflectiveOperationException otherHadoop) {
            return null;
        }
    }

    @Override
    public synchronized Object setProperty(String name, String value) {
        ownNames.add(name);
        if (!copies.isEmpty() && Thread.currentThread() == driver) {
            Change change = new Change(name, value, usersPlace());
            for (WatchedSettings copy : copies) {
                copy.missed.add(change);
            }
        }
        return super.setProperty(name, value);
    }

    @Override
    public synchronized Object clone() {
        WatchedSettings copy = new WatchedSettings();
        copy.putAll(this);
        if (Thread.currentThread() != driver) {
            return copy;
        }
        List<String> callers = new ArrayList<>();
        for (StackFrame frame : stack()) {
            if (isUsers(frame)) {
                break;
            }
            callers.add(frame.getClassName());
        }
        if (callers.contains(JobConf.class.getName()) && !isOfJob) {
            // What has been set since an earlier job was made is meant for this one.
            for (WatchedSettings earlier : copies) {
                earlier.missed.clear();
            }
            copy.original = this;
            copies.add(copy);
        }
        copy.isOfJob = callers.contains(Job.class.getName());
        return copy;
    }

    private static List<StackFrame> stack() {
        var walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        return walker.walk(frames -> frames.toList());
    }

    private static boolean isUsers(StackFrame frame) {
        return frame.getDeclaringClass().getClassLoader() == UserLoader.INSTANCE;
    }

    private static String usersPlace() {
        for (StackFrame frame : stack()) {
            if (isUsers(frame)) {
                return frame.getClassName() + "." + frame.getMethodName()
                        + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
            }
        }
        return "the driver";
    }
}
