import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;

/** One line of the sales files, and a value type of the user's own. */
public class Sale implements Writable {
  String shop;
  int day;
  String item;
  int amount;

  static Sale parse(Text line) {
    String[] fields = line.toString().split(",");
    Sale sale = new Sale();
    sale.shop = fields[0];
    sale.day = Integer.parseInt(fields[1]);
    sale.item = fields[2];
    sale.amount = Integer.parseInt(fields[3]);
    return sale;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeUTF(shop);
    WritableUtils.writeVInt(out, day);
    Text.writeString(out, item);
    out.writeInt(amount);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    shop = in.readUTF();
    day = WritableUtils.readVInt(in);
    item = Text.readString(in);
    amount = in.readInt();
  }

  @Override
  public String toString() {
    return item + " for " + amount;
  }
}
