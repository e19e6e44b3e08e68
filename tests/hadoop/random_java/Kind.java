import java.util.SplittableRandom;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;

/** The classes that a key or a value may have. */
enum Kind {
  TEXT, INT, LONG, VINT, VLONG, FLOAT, DOUBLE, BYTES, BOOLEAN, NULL, PAIR;

  /** The same number always gives the same object. */
  Writable make(long number) {
    SplittableRandom random = new SplittableRandom(number);
    return switch (this) {
      case TEXT -> new Text(oddBytes(random));
      case INT -> new IntWritable((int) whole(random));
      case LONG -> new LongWritable(whole(random));
      case VINT -> new VIntWritable((int) whole(random));
      case VLONG -> new VLongWritable(whole(random));
      case FLOAT -> new FloatWritable((float) fraction(random));
      case DOUBLE -> new DoubleWritable(fraction(random));
      case BYTES -> new BytesWritable(oddBytes(random));
      case BOOLEAN -> new BooleanWritable(random.nextBoolean());
      case NULL -> NullWritable.get();
      case PAIR -> new Pair(name(random), random.nextInt(-20, 20));
    };
  }

  Class<? extends Writable> type() {
    return make(0).getClass();
  }

  /** Mostly short. Some share a prefix that is too long for a length of one byte. */
  private static byte[] oddBytes(SplittableRandom random) {
    byte[] alphabet = {'a', 'A', 'b', 'B', 'z', ' ', '\t', '\n', 0, 0x7f, -0x80, -0x3d, -0x57, -1};
    int prefix = random.nextInt(10) == 0 ? 130 : 0;
    byte[] bytes = new byte[prefix + random.nextInt(random.nextBoolean() ? 4 : 12)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = i < prefix ? (byte) 'p' : alphabet[random.nextInt(alphabet.length)];
    }
    return bytes;
  }

  private static String name(SplittableRandom random) {
    String[] names = {"", "a", "A", "ab", "Ab", "b", "\u00e9", "\uff5e", "\ud83d\ude00", "\0"};
    return names[random.nextInt(names.length)] + names[random.nextInt(names.length)];
  }

  private static long whole(SplittableRandom random) {
    long[] edges = {-113, -112, 127, 128, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE};
    if (random.nextInt(8) == 0) {
      return edges[random.nextInt(edges.length)];
    }
    return random.nextLong() >> random.nextInt(64);
  }

  private static double fraction(SplittableRandom random) {
    double[] edges = {0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, Float.MAX_VALUE};
    if (random.nextInt(8) == 0) {
      return edges[random.nextInt(edges.length)];
    }
    return whole(random) / 8.0;
  }
}
