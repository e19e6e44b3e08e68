package mr.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Describes an exception to mr, which words the error. */
final class Failure {
    private static final int MAX_CAUSES = 8;
    private static final int MAX_FRAMES = 64;
    private static final int MAX_RECORD_LETTERS = 1000;

    private Failure() {}

    /** What was going on when the exception came. */
    static final class Place {
        static final Place DRIVER = new Place();

        /** "mapper", "combiner", "reducer", "partitioner" or "key order", if that is known. */
        String role = "";
        /** The record at hand, if there is one. */
        Object key;
        Object value;
        /** The number of the input record, from 1, or 0 if it is not known. */
        long recordNumber;
    }

    /** A record is not of the classes that the job declares. Hadoop throws a plain IOException. */
    static final class WrongClass extends IOException {
        private static final long serialVersionUID = 1;

        WrongClass(String message) {
            super(message);
        }
    }

    /** A partitioner has named a reducer that does not exist. */
    static final class IllegalPartition extends IOException {
        private static final long serialVersionUID = 1;

        IllegalPartition(String message) {
            super(message);
        }
    }

    static Message describe(Throwable thrown, Place place) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable next = thrown;
                next != null && chain.size() < MAX_CAUSES;
                next = next.getCause()) {
            chain.add(next);
        }
        Message message = new Message(Tag.FAILED).text(place.role).number(place.recordNumber);
        boolean hasRecord = place.key != null || place.value != null;
        message.flag(hasRecord).text(shown(place.key)).text(shown(place.value));
        message.number(chain.size());
        for (Throwable next : chain) {
            message.text(next.getClass().getName()).text(next.getMessage());
            describe(next.getStackTrace(), message);
        }
        return message;
    }

    /** Adds the innermost calls of a stack to a message. */
    static void describe(StackTraceElement[] frames, Message message) {
        int count = Math.min(frames.length, MAX_FRAMES);
        message.number(count);
        for (int index = 0; index < count; index++) {
            StackTraceElement frame = frames[index];
            message.text(frame.getClassName()).text(frame.getMethodName());
            message.text(frame.getFileName()).number(frame.getLineNumber());
        }
    }

    private static String shown(Object datum) {
        try {
            String text = datum == null ? "" : Shown.text(datum);
            return text.substring(0, Math.min(text.length(), MAX_RECORD_LETTERS));
        } catch (RuntimeException | OutOfMemoryError alsoBroken) {
            return "a " + datum.getClass().getName();
        }
    }
}
