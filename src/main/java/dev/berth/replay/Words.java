package dev.berth.replay;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Figures as the table and the page show them. */
public final class Words {
  private Words() {}

  public static String time(double seconds) {
    if (seconds < 90) {
      return Math.round(seconds) + "s";
    }
    if (seconds < 90 * 60) {
      return decimal(seconds / 60, 1) + "m";
    }
    return seconds < 48 * 3_600
        ? decimal(seconds / 3_600, 1) + "h"
        : decimal(seconds / 86_400, 1) + "d";
  }

  public static String meanWait(Figures.Waits waits) {
    return waits.anyFinished() ? time(waits.meanSeconds()) : "-";
  }

  public static String p95Wait(Figures.Waits waits) {
    return waits.anyFinished() ? time((double) waits.p95Seconds()) : "-";
  }

  static String count(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  public static String percent(double share) {
    return decimal(100 * share, 1) + "%";
  }

  public static String racks(@Nullable Double mean) {
    return mean == null ? "-" : decimal(mean, 2);
  }

  static String decimal(double value, int places) {
    return BigDecimal.valueOf(value).setScale(places, RoundingMode.HALF_UP).toPlainString();
  }
}
