package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;

/** The locator of the scratch layer that this whole JVM works under. */
final class JvmLocator implements Locator {
    static final Locator INSTANCE = new JvmLocator();

    private SocketChannel channel;
    private Connection connection;

    private JvmLocator() {}

    @Override
    public synchronized File locate(File file, Intent intent) throws IOException {
        // Interrupting a thread while it waits for an answer closes the channel.
        if (channel == null || !channel.isOpen()) {
            channel = SocketChannel.open(UnixDomainSocketAddress.of(Launch.LAYER_SOCKET));
            connection = new Connection(channel);
        }
        return Locator.ask(connection, file, intent);
    }
}
