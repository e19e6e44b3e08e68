package mr.bridge;

import java.io.File;
import java.io.IOException;

/** The locator of a studied attempt's own scratch layer. It asks on the attempt's connection. */
final class AttemptLocator implements Locator {
    private final Connection connection;
    /** Whether mr waits for the answer to a request. Only then does it answer questions. */
    private boolean isHeard;

    AttemptLocator(Connection connection) {
        this.connection = connection;
    }

    void setHeard(boolean isHeard) {
        synchronized (connection.exchange) {
            this.isHeard = isHeard;
        }
    }

    @Override
    public File locate(File file, Intent intent) throws IOException {
        synchronized (connection.exchange) {
            if (isHeard) {
                return Locator.ask(connection, file, intent);
            }
        }
        // This thread has outlived the task that started it.
        if (intent == Intent.EXAMINE || intent == Intent.LIST) {
            return Launch.IS_LAYERED ? JvmLocator.INSTANCE.locate(file, intent) : file;
        }
        throw new IOException("cannot write " + file + " for a task that has ended");
    }
}
