import java.io.File;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.db.DBConfiguration;
import org.apache.hadoop.mapreduce.lib.db.DBInputFormat;
import org.apache.hadoop.mapreduce.lib.db.DBWritable;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Reads a table through JDBC, from a database that is a file and needs no server. */
public class DatabaseRows {
  /** One row of the table. */
  public static class Row implements DBWritable {
    private int number;

    @Override
    public void readFields(ResultSet row) throws SQLException {
      number = row.getInt(1);
    }

    @Override
    public void write(PreparedStatement statement) throws SQLException {
      statement.setInt(1, number);
    }

    @Override
    public String toString() {
      return "number " + number;
    }
  }

  public static void main(String[] args) throws Exception {
    String address = "jdbc:h2:" + new File("database/numbers").getAbsolutePath();
    Class.forName("org.h2.Driver");
    try (Connection database = DriverManager.getConnection(address);
        Statement statement = database.createStatement()) {
      statement.execute("create table numbers (n int) as values (30), (10), (20)");
    }

    Job job = Job.getInstance();
    job.setJarByClass(DatabaseRows.class);
    DBConfiguration.configureDB(job.getConfiguration(), "org.h2.Driver", address);
    DBInputFormat.setInput(job, Row.class, "numbers", null, "n", "n");
    job.setNumReduceTasks(0);
    FileOutputFormat.setOutputPath(job, new Path("out"));
    Jobs.run(job);
    FileSystem.get(job.getConfiguration()).delete(new Path("database"), true);
  }
}
