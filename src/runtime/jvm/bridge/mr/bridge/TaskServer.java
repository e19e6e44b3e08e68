package mr.bridge;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;

/** Gives each connection that mr opens a thread, on which mr then has tasks run. */
final class TaskServer implements Runnable {
    private final ServerSocketChannel listener;

    private TaskServer(ServerSocketChannel listener) {
        this.listener = listener;
    }

    static void start() throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        listener.bind(UnixDomainSocketAddress.of(Launch.TASK_SOCKET));
        IdleSockets.add(listener);
        startDaemon(new TaskServer(listener), "mr-task-server");
    }

    private static void startDaemon(Runnable work, String name) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void run() {
        try {
            while (true) {
                startDaemon(new TaskWorker(new Connection(listener.accept())), "mr-task");
            }
        } catch (ClosedChannelException closed) {
            // The JVM is ending.
        } catch (IOException | OutOfMemoryError broken) {
            // Without this thread mr would wait for ever. With the JVM gone, it reports that.
            broken.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
