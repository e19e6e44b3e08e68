package mr.bridge;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A socket to mr. A frame on it is a tag, the length of its content, and that content. */
final class Connection implements Closeable {
    private static final int HEADER_BYTES = 5;
    private static final int BUFFER_BYTES = 128 << 10;

    /** Held from a question until its answer, since any thread of a task may have one. */
    final Object exchange = new Object();

    private final SocketChannel channel;
    private final ByteBuffer outgoing = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer incoming = ByteBuffer.allocateDirect(BUFFER_BYTES).flip();

    Connection(SocketChannel channel) {
        this.channel = channel;
    }

    static Connection toMr() throws IOException {
        return new Connection(SocketChannel.open(UnixDomainSocketAddress.of(Launch.MR_SOCKET)));
    }

    void send(Message message) throws IOException {
        send(message.tag, message.array(), 0, message.length());
    }

    /** Any thread of a task may write to its log, so frames are sent one at a time. */
    synchronized void send(Tag tag, byte[] bytes, int start, int length) throws IOException {
        // An interrupt that the user's code has left pending would close the channel.
        boolean wasInterrupted = Thread.interrupted();
        outgoing.clear().put((byte) tag.ordinal()).putInt(length);
        int sent = 0;
        do {
            int piece = Math.min(length - sent, outgoing.remaining());
            outgoing.put(bytes, start + sent, piece).flip();
            while (outgoing.hasRemaining()) {
                channel.write(outgoing);
            }
            outgoing.clear();
            sent += piece;
        } while (sent < length);
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    Message receive() throws IOException {
        awaitBytes(HEADER_BYTES);
        Tag tag = Tag.ALL[incoming.get()];
        byte[] content = new byte[incoming.getInt()];
        readFully(content, 0, content.length);
        return new Message(tag, ByteBuffer.wrap(content));
    }

    /** Appends the content of the next frame to a buffer, and returns its length. */
    int receiveInto(OutputBytes buffer) throws IOException {
        awaitBytes(HEADER_BYTES);
        incoming.get();
        int length = incoming.getInt();
        int start = buffer.reserve(length);
        readFully(buffer.bytes, start, length);
        return length;
    }

    private void readFully(byte[] into, int start, int length) throws IOException {
        int read = 0;
        while (read < length) {
            awaitBytes(1);
            int piece = Math.min(length - read, incoming.remaining());
            incoming.get(into, start + read, piece);
            read += piece;
        }
    }

    private void awaitBytes(int wanted) throws IOException {
        boolean wasInterrupted = Thread.interrupted();
        while (incoming.remaining() < wanted) {
            int read = channel.read(incoming.compact());
            incoming.flip();
            if (read < 0) {
                throw new EOFException("mr has closed the connection");
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Tells at once whether mr has closed a connection on which it never sends. */
    synchronized boolean hasEnded() {
        try {
            channel.configureBlocking(false);
            return channel.read(incoming.clear()) < 0;
        } catch (IOException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
