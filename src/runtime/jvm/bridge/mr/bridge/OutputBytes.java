package mr.bridge;

import java.io.DataOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes. Unlike Java's own, it takes no lock and shows its array. */
final class OutputBytes extends OutputStream {
    byte[] bytes = new byte[64];
    /** The same array, for reading and writing little-endian numbers. */
    private ByteBuffer numbers = view(bytes);
    int length;
    private DataOutputStream data;

    /** Adds so many bytes for the caller to fill, and returns where they start. */
    int reserve(int count) {
        int start = length;
        if (count > bytes.length - start) {
            grow(count);
        }
        length = start + count;
        return start;
    }

    private void grow(int count) {
        int needed = Math.addExact(length, count);
        bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length + bytes.length / 2));
        numbers = view(bytes);
    }

    private static ByteBuffer view(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    int getInt(int at) {
        return numbers.getInt(at);
    }

    void putInt(int at, int number) {
        numbers.putInt(at, number);
    }

    long getLong(int at) {
        return numbers.getLong(at);
    }

    /** Takes out the first bytes, and moves the rest to the start. */
    void discard(int count) {
        System.arraycopy(bytes, count, bytes, 0, length - count);
        length -= count;
    }

    /** Gives back the memory that one large record took, if the array is far beyond this size. */
    void shrinkTo(int size) {
        if (bytes.length > 8L * size && length <= size) {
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
