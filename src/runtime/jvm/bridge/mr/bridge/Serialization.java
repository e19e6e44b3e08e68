package mr.bridge;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.util.ReflectionUtils;

/** Turns the objects of one class into bytes and back, by the serialization that the job names. */
final class Serialization {
    /** A Text of up to this many bytes stores its length in one byte. */
    private static final int MAX_SHORT_TEXT = 127;

    final Class<?> type;
    private final Configuration settings;
    private final boolean isWritable;
    /** The two commonest classes are written without a stream in between. */
    private final boolean isText;
    private final boolean isInt;
    private final InputBytes input = new InputBytes();
    /** For a class that is no Writable. Each is made at its first use. */
    private Serializer<Object> serializer;
    private Deserializer<Object> deserializer;
    private final OutputBytes serialized = new OutputBytes();

    Serialization(Class<?> type, Configuration settings) {
        this.type = type;
        this.settings = settings;
        isWritable = Writable.class.isAssignableFrom(type) && prefersWritable(settings);
        isText = isWritable && type == Text.class;
        isInt = isWritable && type == IntWritable.class;
    }

    /** Whether no other serialization comes before Hadoop's own, and could claim a Writable. */
    static boolean prefersWritable(Configuration settings) {
        String own = WritableSerialization.class.getName();
        return settings.get("io.serializations", own).trim().startsWith(own);
    }

    void write(Object datum, OutputBytes out) throws IOException {
        if (isText && ((Text) datum).getLength() <= MAX_SHORT_TEXT) {
            Text text = (Text) datum;
            int at = out.reserve(1 + text.getLength());
            out.bytes[at] = (byte) text.getLength();
            System.arraycopy(text.getBytes(), 0, out.bytes, at + 1, text.getLength());
        } else if (isInt) {
            int at = out.reserve(Integer.BYTES);
            out.putInt(at, Integer.reverseBytes(((IntWritable) datum).get()));
        } else if (isWritable) {
            ((Writable) datum).write(out.data());
        } else {
            writeByFactory(datum, out);
        }
    }

    /** Fills {@code reused}, or a new object if that is null, and returns it. */
    Object read(Object reused, byte[] bytes, int start, int length) throws IOException {
        if (isText && reused != null && bytes[start] >= 0) {
            ((Text) reused).set(bytes, start + 1, length - 1);
            return reused;
        }
        if (isInt && reused != null) {
            int high = bytes[start] << 24 | (bytes[start + 1] & 0xff) << 16;
            int low = (bytes[start + 2] & 0xff) << 8 | bytes[start + 3] & 0xff;
            ((IntWritable) reused).set(high | low);
            return reused;
        }
        input.reset(bytes, start, length);
        if (!isWritable) {
            return readByFactory(reused);
        }
        Object datum = reused != null ? reused : ReflectionUtils.newInstance(type, settings);
        ((Writable) datum).readFields(input.data());
        return datum;
    }

    private void writeByFactory(Object datum, OutputBytes out) throws IOException {
        if (serializer == null) {
            serializer = ofFactory().getSerializer(anyClass());
            serializer.open(serialized);
        }
        serialized.length = 0;
        serializer.serialize(datum);
        out.write(serialized.bytes, 0, serialized.length);
    }

    private Object readByFactory(Object reused) throws IOException {
        if (deserializer == null) {
            deserializer = ofFactory().getDeserializer(anyClass());
            deserializer.open(input.data());
        }
        return deserializer.deserialize(reused);
    }

    private org.apache.hadoop.io.serializer.Serialization<Object> ofFactory() throws IOException {
        var found = new SerializationFactory(settings).getSerialization(anyClass());
        if (found == null) {
            throw new Failure.WrongClass(
                    type.getName() + " is no Writable, and io.serializations has nothing for it");
        }
        return found;
    }

    @SuppressWarnings("unchecked")
    private Class<Object> anyClass() {
        return (Class<Object>) type;
    }
}
