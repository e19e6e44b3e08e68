import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleInputFormat;
import org.apache.parquet.hadoop.example.ExampleOutputFormat;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes the sales to Parquet files, and adds them up in a second job. */
public class ParquetSales {
  private static final String SCHEMA =
      "message sale { required binary shop (UTF8); required int32 amount; }";

  /** Turns each line into a row. */
  public static class Rows extends Mapper<LongWritable, Text, Void, Group> {
    private final MessageType schema = MessageTypeParser.parseMessageType(SCHEMA);

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Sale sale = Sale.parse(line);
      Group row = new SimpleGroup(schema).append("shop", sale.shop).append("amount", sale.amount);
      context.write(null, row);
    }
  }

  /** Emits each row's amount under its shop. */
  public static class Amounts extends Mapper<Void, Group, Text, IntWritable> {
    @Override
    protected void map(Void nothing, Group row, Context context)
        throws IOException, InterruptedException {
      Text shop = new Text(row.getString("shop", 0));
      context.write(shop, new IntWritable(row.getInteger("amount", 0)));
    }
  }

  public static void main(String[] args) throws Exception {
    Job store = Jobs.create("sales", "stored");
    store.setMapperClass(Rows.class);
    store.setNumReduceTasks(0);
    store.setOutputFormatClass(ExampleOutputFormat.class);
    ExampleOutputFormat.setSchema(store, MessageTypeParser.parseMessageType(SCHEMA));
    Jobs.run(store);

    Job total = Jobs.create("stored", "out");
    total.setInputFormatClass(ExampleInputFormat.class);
    total.setMapperClass(Amounts.class);
    total.setReducerClass(IntSumReducer.class);
    Jobs.run(total);
    FileSystem.get(total.getConfiguration()).delete(new Path("stored"), true);
  }
}
