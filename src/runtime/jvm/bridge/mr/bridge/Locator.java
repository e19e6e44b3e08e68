package mr.bridge;

import java.io.File;
import java.io.IOException;

/** Says where a file lies in a scratch layer. Only mr knows, and {@code locate.rs} answers. */
interface Locator {
    /** What is about to be done with a file. {@code WriteIntent} in mr explains the writes. */
    enum Intent { EXAMINE, LIST, REPLACE, MODIFY, ATTRIBUTES, ENTRY }

    File locate(File file, Intent intent) throws IOException;

    /** The locator of this thread's attempt, or else of the JVM. Null if there is no layer. */
    static Locator current() {
        TaskAttempt attempt = TaskAttempt.CURRENT.get();
        Locator own = attempt == null ? null : attempt.locator;
        if (own != null) {
            return own;
        }
        return Launch.IS_LAYERED ? JvmLocator.INSTANCE : null;
    }

    /** Where a file lies for this thread, with or without a layer. */
    static File find(File file, Intent intent) throws IOException {
        Locator locator = current();
        return locator == null ? file : locator.locate(file, intent);
    }

    /** Asks mr. No other thread may receive on the connection meanwhile. */
    static File ask(Connection connection, File file, Intent intent) throws IOException {
        connection.send(new Message(Tag.LOCATE).text(file.getAbsolutePath()).text(intent.name()));
        Message answer = connection.receive();
        if (answer.tag != Tag.DONE) {
            throw new IOException(answer.text());
        }
        return new File(answer.text());
    }
}
