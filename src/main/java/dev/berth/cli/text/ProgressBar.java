package dev.berth.cli.text;

import java.io.PrintWriter;
import java.util.function.DoubleConsumer;

/** Redraws one line on a terminal. Anywhere else it writes a line for each fifth. */
public final class ProgressBar implements DoubleConsumer {
  private static final int WIDTH = 40;

  private final PrintWriter out;
  private final boolean terminal;
  private int shownPercent;

  public ProgressBar(PrintWriter out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  @Override
  public synchronized void accept(double share) {
    int stride = terminal ? 1 : 20;
    int percent = (int) (100 * share) / stride * stride;
    if (percent > shownPercent) {
      shownPercent = percent;
      int filled = WIDTH * percent / 100;
      out.print(
          (terminal ? "\r[" : "[")
              + "#".repeat(filled)
              + ".".repeat(WIDTH - filled)
              + "] "
              + percent
              + "%");
      if (!terminal || percent == 100) {
        out.println();
      }
      out.flush();
    }
  }
}
