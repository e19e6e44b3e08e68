package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.management.JMException;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** Has the JDK's flight recorder list the files that tasks read with Java's own classes. */
final class LocalReads implements AutoCloseable {
    /** A read that has one of these on its stack is Hadoop's or the JVM's own business. */
    private static final List<String> OTHER_READERS = List.of("org.apache.hadoop.fs.",
            "java.lang.ClassLoader", "jdk.internal.loader.", "mr.bridge.FreshLoader");
    /** The recorder keeps its files in here, so that they vanish with the JVM. */
    private static final Path FOLDER = Path.of(Launch.FOLDER, "recordings");

    private final Recording recording;

    LocalReads() throws IOException {
        String[] options = {"repositorypath=" + FOLDER};
        try {
            ManagementFactory.getPlatformMBeanServer().invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"), "jfrConfigure",
                    new Object[] {options}, new String[] {String[].class.getName()});
        } catch (JMException failure) {
            throw new IOException(failure);
        }
        recording = new Recording();
        recording.enable("jdk.FileRead").withThreshold(Duration.ZERO).withStackTrace();
        recording.start();
    }

    /** Sends a notice for each file that has been read. */
    void report() throws IOException {
        recording.stop();
        Path dump = Files.createTempFile(Path.of(Launch.FOLDER), "reads", ".jfr");
        recording.dump(dump);
        Set<String> known = new HashSet<>();
        try (RecordingFile events = new RecordingFile(dump)) {
            while (events.hasMoreEvents()) {
                RecordedEvent event = events.readEvent();
                String name = event.hasField("path") ? event.getString("path") : null;
                if (name != null && !known.contains(name) && isByTask(event)) {
                    known.add(name);
                    notice(new File(name).getAbsoluteFile(), stackOf(event));
                }
            }
        }
        Files.delete(dump);
    }

    private static boolean isByTask(RecordedEvent event) {
        if (event.getStackTrace() == null || "main".equals(event.getThread().getJavaName())) {
            return false;
        }
        for (RecordedFrame frame : event.getStackTrace().getFrames()) {
            String name = frame.getMethod().getType().getName();
            if (OTHER_READERS.stream().anyMatch(name::startsWith)) {
                return false;
            }
        }
        return true;
    }

    private static void notice(File file, StackTraceElement[] stack) {
        List<String> ofJvm = new ArrayList<>(List.of(Launch.CLASS_PATH.split(File.pathSeparator)));
        ofJvm.add(System.getProperty("java.home"));
        ofJvm.add(Launch.FOLDER);
        for (String place : ofJvm) {
            if (!place.isEmpty() && file.toPath().startsWith(place)) {
                return;
            }
        }
        Study.notice("read-locally", file.getPath(), stack);
    }

    /** The recorder keeps no names of source files, so they are made from those of the classes. */
    private static StackTraceElement[] stackOf(RecordedEvent event) {
        List<StackTraceElement> stack = new ArrayList<>();
        for (RecordedFrame frame : event.getStackTrace().getFrames()) {
            String type = frame.getMethod().getType().getName();
            String file = type.replaceAll(".*\\.|\\$.*", "") + ".java";
            // A lambda's own class has no lines.
            if (!type.contains("$$Lambda")) {
                String method = frame.getMethod().getName();
                stack.add(new StackTraceElement(type, method, file, frame.getLineNumber()));
            }
        }
        return stack.toArray(new StackTraceElement[0]);
    }

    @Override
    public void close() {
        recording.close();
    }
}
