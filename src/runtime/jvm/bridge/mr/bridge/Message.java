package mr.bridge;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The fields of one frame: numbers of eight bytes, and bytes or texts after their length. */
final class Message {
    final Tag tag;
    private ByteBuffer fields;

    /** A message to fill and send. */
    Message(Tag tag) {
        this(tag, ByteBuffer.allocate(256));
    }

    /** A message that has arrived. */
    Message(Tag tag, ByteBuffer fields) {
        this.tag = tag;
        this.fields = fields;
    }

    Message number(long number) {
        makeRoom(Long.BYTES);
        fields.putLong(number);
        return this;
    }

    Message flag(boolean flag) {
        return number(flag ? 1 : 0);
    }

    Message bytes(byte[] bytes, int length) {
        number(length);
        makeRoom(length);
        fields.put(bytes, 0, length);
        return this;
    }

    /** A missing text is sent as an empty one. */
    Message text(String text) {
        byte[] bytes = (text == null ? "" : text).getBytes(StandardCharsets.UTF_8);
        return bytes(bytes, bytes.length);
    }

    Message texts(Collection<String> texts) {
        number(texts.size());
        for (String text : texts) {
            text(text);
        }
        return this;
    }

    long number() {
        return fields.getLong();
    }

    int count() {
        return Math.toIntExact(number());
    }

    boolean flag() {
        return number() != 0;
    }

    byte[] bytes() {
        byte[] bytes = new byte[count()];
        fields.get(bytes);
        return bytes;
    }

    String text() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            texts.add(text());
        }
        return texts;
    }

    byte[] array() {
        return fields.array();
    }

    int length() {
        return fields.position();
    }

    private void makeRoom(int bytes) {
        if (fields.remaining() < bytes) {
            fields = ByteBuffer.allocate(2 * (fields.position() + bytes)).put(fields.flip());
        }
    }
}
