package mr.bridge;

import java.io.DataOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes. Unlike Java's own, it takes no lock and shows its array. */
final class OutputBytes extends OutputStream {
    /** The array is always this much longer than its content, so that two longs can be read. */
    private static final int PADDING = 2 * Long.BYTES;

    byte[] bytes = new byte[64];
    /** The same array, for reading and writing little-endian numbers. */
    ByteBuffer numbers = view(bytes);
    int length;
    private DataOutputStream data;

    /** Adds so many bytes for the caller to fill, and returns where they start. */
    int reserve(int count) {
        int start = length;
        if (count > bytes.length - PADDING - start) {
            grow(count);
        }
        length = start + count;
        return start;
    }

    private void grow(int count) {
        int needed = Math.addExact(length + PADDING, count);
        bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length + bytes.length / 2));
        numbers = view(bytes);
    }

    private static ByteBuffer view(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Takes out the first bytes, and moves the rest to the start. */
    void discard(int count) {
        System.arraycopy(bytes, count, bytes, 0, length - count);
        length -= count;
    }

    /** Gives back the memory that one large record took, if the array is far beyond this size. */
    void shrinkTo(int size) {
        if (bytes.length > 8L * size && length + PADDING <= size) {
            bytes = Arrays.copyOf(bytes, size);
            numbers = view(bytes);
        }
    }

    @Override
    public void write(int oneByte) {
        int at = reserve(1);
        bytes[at] = (byte) oneByte;
    }

    @Override
    public void write(byte[] source, int start, int count) {
        int at = reserve(count);
        System.arraycopy(source, start, bytes, at, count);
    }

    /** The stream that a Writable writes itself to. */
    DataOutputStream data() {
        if (data == null) {
            data = new DataOutputStream(this) {
                @Override
                public void write(int oneByte) {
                    OutputBytes.this.write(oneByte);
                }

                @Override
                public void write(byte[] source, int start, int count) {
                    OutputBytes.this.write(source, start, count);
                }
            };
        }
        return data;
    }
}
