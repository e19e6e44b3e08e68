package mr.bridge;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Weighs the keys that one mapper emits, for the report of the heaviest ones.
 *
 * <p>It is done here because only the JVM knows a key's text and its group, and because repeated
 * records have been merged by the time that they reach mr. {@code weigh/mod.rs} has the other half.
 */
final class KeyWeights {
    private static final int MAX_KEYS = 20_000;
    private static final int MAX_KEY_BYTES = 2 << 20;
    /** Of more groups, the half with the most records and the half with the most bytes are sent. */
    private static final int MAX_SENT_GROUPS = 10_000;
    /** These three are as in {@code scales.rs}. */
    private static final int MAX_EXACT_RECORDS = 600_000;
    private static final int LATE_INTERVAL = 1024;
    private static final int BYTES_PER_STEP = 64;

    private final TaskAttempt attempt;
    private final Map<Place, Account> accounts = new HashMap<>();
    private int keyBytes;
    private int interval;
    /** A record of this size is always weighed, and stands for itself alone. */
    private int largeBytes;
    /** The cost that is left until the next sample. */
    private long credit;
    private long picks;
    private boolean isEstimate;

    /** A stored key in a partition. */
    private record Place(ByteBuffer key, int partition) {}

    /** What is known of a key, or of the keys from {@code first} to {@code last}. */
    private static final class Account {
        byte[] first;
        byte[] last;
        int partition;
        long records;
        long bytes;
        long samples;
    }

    KeyWeights(TaskAttempt attempt, int interval) {
        this.attempt = attempt;
        setInterval(interval);
        credit = Math.max(1, (long) interval * largeBytes / 2);
    }

    private void setInterval(int records) {
        interval = records;
        largeBytes = records * BYTES_PER_STEP;
        isEstimate = records > 1;
    }

    /**
     * Whether the next record is to be weighed. Its chance grows with its size, so that a key which
     * is heavy by its bytes alone is found too.
     */
    boolean picks(int size) {
        credit -= cost(size);
        return credit <= 0 || size >= largeBytes;
    }

    /** A sample is due after a cost of {@code interval * largeBytes}. */
    private long cost(int size) {
        return size >= largeBytes ? 0 : Math.max(largeBytes, (long) size * interval);
    }

    /** Weighs a record that was picked. */
    void add(byte[] storedKey, int partition, int size) {
        long records = 1;
        if (size < largeBytes) {
            long period = (long) interval * largeBytes;
            records = (period + cost(size) / 2) / cost(size);
            credit += interval == 1 ? period : varied(period);
        }
        Place place = new Place(ByteBuffer.wrap(storedKey), partition);
        Account account = accounts.get(place);
        if (account == null) {
            account = new Account();
            account.first = storedKey;
            account.last = storedKey;
            account.partition = partition;
            accounts.put(place, account);
            keyBytes += storedKey.length;
        }
        account.records += records;
        account.bytes += records * size;
        account.samples++;
        if (++picks == MAX_EXACT_RECORDS && interval == 1) {
            setInterval(LATE_INTERVAL);
        }
        if (accounts.size() >= MAX_KEYS || keyBytes >= MAX_KEY_BYTES) {
            send();
        }
    }

    /** The gaps vary around the period, so that they do not fall in step with the input. */
    private long varied(long period) {
        long chance = picks * 0x9e3779b97f4a7c15L >>> Integer.SIZE;
        return period / 2 + (period * chance >>> Integer.SIZE);
    }

    /** Tells mr the weights so far, and forgets them. */
    void send() {
        List<Account> keys = new ArrayList<>(accounts.values());
        accounts.clear();
        keyBytes = 0;
        Message message;
        try {
            message = describe(keys);
        } catch (IOException | RuntimeException | LinkageError | AssertionError
                | StackOverflowError ofTheJobsClasses) {
            // A report must not fail a map. The task that needs this code says what is wrong.
            message = new Message(Tag.WEIGHTS).flag(true).number(0);
        }
        attempt.tell(message);
    }

    private Message describe(List<Account> keys) throws IOException {
        KeyGroups grouping = KeyGroups.ifWiderThanBytes(attempt);
        List<Account> groups = heaviest(grouping == null ? keys : grouped(keys, grouping));
        var settings = attempt.settings;
        Serialization reader = new Serialization(settings.getMapOutputKeyClass(), settings);
        Message message = new Message(Tag.WEIGHTS).flag(isEstimate).number(groups.size());
        OutputBytes text = new OutputBytes();
        for (Account group : groups) {
            byte[] identity = grouping == null ? group.first : grouping.identityOf(group.first);
            message.bytes(identity, identity.length).number(group.partition);
            for (byte[] key : Arrays.asList(group.first, group.last)) {
                text.length = 0;
                Shown.write(reader.read(null, key, 0, key.length), text);
                message.bytes(text.bytes, text.length);
            }
            message.number(group.records).number(group.bytes).number(group.samples);
        }
        return message;
    }

    /** Sorts the keys and joins neighbours, as a reducer's input does. */
    private static List<Account> grouped(List<Account> keys, KeyGroups grouping) {
        keys.sort(Comparator.<Account>comparingInt(key -> key.partition)
                .thenComparing(key -> key.first, grouping::compareInOrder));
        List<Account> groups = new ArrayList<>();
        Account group = null;
        for (Account key : keys) {
            if (group == null || group.partition != key.partition
                    || !grouping.areOneGroup(group.last, key.first)) {
                group = key;
                groups.add(group);
                continue;
            }
            group.last = key.first;
            group.records += key.records;
            group.bytes += key.bytes;
            group.samples += key.samples;
        }
        return groups;
    }

    private List<Account> heaviest(List<Account> groups) {
        if (groups.size() <= MAX_SENT_GROUPS) {
            return groups;
        }
        isEstimate = true;
        groups.sort(Comparator.comparingLong(group -> -group.records));
        List<Account> others = groups.subList(MAX_SENT_GROUPS / 2, groups.size());
        others.sort(Comparator.comparingLong(group -> -group.bytes));
        return groups.subList(0, MAX_SENT_GROUPS);
    }
}
