/** Sleeps under compiled and interpreted frames. With an argument it computes instead, and exits. */
public class Sleeper {
  static int descend(int depth, boolean sleeps) throws InterruptedException {
    if (depth > 1)
      return descend(depth - 1, sleeps) + descend(depth - 2, sleeps);
    if (sleeps) {
      System.out.println("ready");
      Thread.sleep(Long.MAX_VALUE);
    }
    return depth;
  }

  public static void main(String[] arguments) throws InterruptedException {
    descend(20, false);
    descend(arguments.length == 0 ? 6 : 38, arguments.length == 0);
  }
}
