package mr.bridge;

import java.io.DataInputStream;
import java.io.InputStream;

/**
 * Reads some bytes of an array. Unlike Java's own, it takes no lock and can be pointed elsewhere.
 */
final class InputBytes extends InputStream {
    private final DataInputStream data = new DataInputStream(this);
    private byte[] bytes;
    private int position;
    private int end;

    void reset(byte[] source, int start, int length) {
        bytes = source;
        position = start;
        end = start + length;
    }

    /** The stream that a Writable reads itself from. */
    DataInputStream data() {
        return data;
    }

    @Override
    public int read() {
        return position < end ? bytes[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int start, int wanted) {
        int count = Math.min(wanted, end - position);
        if (count == 0 && wanted > 0) {
            return -1;
        }
        System.arraycopy(bytes, position, into, start, count);
        position += count;
        return count;
    }

    @Override
    public int available() {
        return end - position;
    }
}
