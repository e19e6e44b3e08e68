package mr.bridge;

import java.io.Closeable;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The sockets on which threads wait for work. They are closed when the JVM begins to end, because
 * it would otherwise wait 0.3 seconds for those threads to return from the system.
 */
final class IdleSockets {
    private static final Set<Closeable> SOCKETS = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(IdleSockets::closeAll, "mr-closer"));
    }

    private IdleSockets() {}

    static void add(Closeable socket) {
        SOCKETS.add(socket);
    }

    static void remove(Closeable socket) {
        SOCKETS.remove(socket);
    }

    private static void closeAll() {
        for (Closeable socket : SOCKETS) {
            try {
                socket.close();
            } catch (IOException ignored) {
                // The JVM then only ends later.
            }
        }
    }
}
