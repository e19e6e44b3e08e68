import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;

/** What the tasks do in both APIs. Nothing here depends on the order of equal keys' records. */
final class Work {
  /** Takes a task's records. The new API may also throw InterruptedException. */
  interface Sink<E extends Exception> {
    void write(Writable key, Writable value) throws IOException, E;
  }

  private Work() {}

  /** Writes one record for each number on the line. */
  static <E extends Exception> void map(Plan plan, long offset, Text line, Sink<E> out)
      throws IOException, E {
    for (String word : line.toString().split(" ")) {
      if (!word.isEmpty()) {
        long number = Long.parseLong(word);
        Writable key = plan.key.make(plan.seed * 10_000 + number % plan.distinctKeys);
        out.write(key, plan.value.make(number + offset));
      }
    }
  }

  static int partition(Plan plan, Writable key, int parts) {
    if (plan.spread == Plan.Spread.LAST_PART) {
      return parts - 1;
    }
    return Math.floorMod(group(key).hashCode(), parts);
  }

  static <E extends Exception> void combine(
      Plan plan, Writable key, Iterator<Writable> values, Sink<E> out) throws IOException, E {
    Writable greatest = null;
    while (values.hasNext()) {
      Writable value = values.next();
      if (plan.combine == Plan.Combine.EVEN_ONLY) {
        if (hash(value) % 2 == 0) {
          out.write(standard(plan, key), value);
        }
      } else if (greatest == null || Arrays.compare(bytes(value), bytes(greatest)) > 0) {
        greatest = plan.value.make(0);
        copy(value, greatest);
      }
    }
    if (greatest != null) {
      out.write(standard(plan, key), greatest);
    }
  }

  /** Sums up a group. The key is read after each value, because the new API moves it on. */
  static <E extends Exception> void reduce(
      Plan plan, Writable key, Iterator<Writable> values, Sink<E> out) throws IOException, E {
    int maxValues = switch (plan.reduce) {
      case READS_NONE -> 0;
      case READS_TWO -> 2;
      default -> Integer.MAX_VALUE;
    };
    int count = 0;
    long keyTrail = 0;
    long valueSum = 0;
    while (count < maxValues && values.hasNext()) {
      Writable value = values.next();
      count++;
      keyTrail = keyTrail * 31 + hash(standard(plan, key));
      if (plan.reduce == Plan.Reduce.READS_ALL) {
        valueSum += hash(value);
      }
    }
    out.write(standard(plan, key), new Text(count + " " + keyTrail + " " + valueSum));
  }

  /** One spelling for all the keys that the plan's order takes as equal. */
  static Writable standard(Plan plan, Writable key) {
    return plan.order == Plan.Order.CASE_BLIND ? lowerCase(key) : key;
  }

  static Writable lowerCase(Writable key) {
    if (key instanceof Text text) {
      return new Text(lowerCase(text.copyBytes()));
    }
    if (key instanceof BytesWritable bytes) {
      return new BytesWritable(lowerCase(bytes.copyBytes()));
    }
    if (key instanceof Pair pair) {
      return new Pair(pair.name.toLowerCase(Locale.ROOT), pair.number);
    }
    return key;
  }

  private static byte[] lowerCase(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] >= 'A' && bytes[i] <= 'Z') {
        bytes[i] += 'a' - 'A';
      }
    }
    return bytes;
  }

  /** The start of the key's text. Keys with the same start need not be neighbours. */
  static String group(Writable key) {
    String text = lowerCase(key).toString();
    return text.substring(0, Math.min(2, text.length()));
  }

  static byte[] bytes(Writable object) {
    return WritableUtils.toByteArray(object);
  }

  private static void copy(Writable from, Writable to) throws IOException {
    to.readFields(new DataInputStream(new ByteArrayInputStream(bytes(from))));
  }

  static int hash(Writable object) {
    return Arrays.hashCode(bytes(object));
  }
}
