import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.jobcontrol.ControlledJob;
import org.apache.hadoop.mapreduce.lib.jobcontrol.JobControl;

/** Submits two jobs before it waits for either, and then has JobControl run three. */
public class AtOnce {
  private static ControlledJob controlled(String input, String output) throws IOException {
    return new ControlledJob(Jobs.countWords(input, output), new ArrayList<>());
  }

  public static void main(String[] args) throws Exception {
    Job first = Jobs.countWords("text/a.txt", "out/a");
    Job second = Jobs.countWords("text/b.txt", "out/b");
    first.submit();
    second.submit();
    while (!first.isComplete() || !second.isComplete()) {
      Thread.sleep(10);
    }
    System.out.println(first.isSuccessful() + " " + second.getJobState());

    ControlledJob stop = controlled("stop.txt", "out/stop");
    ControlledJob shops = controlled("shops.tsv", "out/shops");
    ControlledJob both = controlled("out/{stop,shops}", "out/both");
    both.addDependingJob(stop);
    both.addDependingJob(shops);
    JobControl control = new JobControl("counts");
    control.addJobCollection(List.of(both, stop, shops));
    new Thread(control).start();
    while (!control.allFinished()) {
      Thread.sleep(10);
    }
    control.stop();
    System.out.println(control.getSuccessfulJobList().size() + " succeeded");
  }
}
