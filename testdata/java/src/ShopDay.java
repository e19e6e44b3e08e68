import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.WritableComparable;

/** A key that sorts by shop, and then by day with the latest first, unlike its bytes. */
public class ShopDay implements WritableComparable<ShopDay> {
  String shop;
  int day;

  static ShopDay of(Sale sale) {
    ShopDay key = new ShopDay();
    key.shop = sale.shop;
    key.day = sale.day;
    return key;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(day);
    out.writeUTF(shop);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    day = in.readInt();
    shop = in.readUTF();
  }

  @Override
  public int compareTo(ShopDay other) {
    int byShop = shop.compareTo(other.shop);
    return byShop != 0 ? byShop : Integer.compare(other.day, day);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ShopDay key && compareTo(key) == 0;
  }

  @Override
  public int hashCode() {
    return shop.hashCode() * 31 + day;
  }

  @Override
  public String toString() {
    return shop + "@" + day;
  }
}
