import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.WritableComparable;

/** A key of the user's own, whose order is not the order of its bytes. */
public class Pair implements WritableComparable<Pair> {
  String name = "";
  int number;

  public Pair() {}

  Pair(String name, int number) {
    this.name = name;
    this.number = number;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(number);
    out.writeUTF(name);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    number = in.readInt();
    name = in.readUTF();
  }

  @Override
  public int compareTo(Pair other) {
    int byName = name.compareTo(other.name);
    return byName != 0 ? byName : Integer.compare(other.number, number);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Pair pair && compareTo(pair) == 0;
  }

  @Override
  public int hashCode() {
    return name.hashCode() * 31 + number;
  }

  @Override
  public String toString() {
    return name + "/" + number;
  }
}
