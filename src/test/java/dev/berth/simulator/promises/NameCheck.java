package dev.berth.simulator.promises;

import dev.berth.core.model.PodRef;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What is written to a pod or its Events names nothing of another namespace. */
public final class NameCheck {
  /** No resource name has a slash after a word without a dot. */
  private static final Pattern NAMESPACED = Pattern.compile("(?<![\\w./-])([a-z]+)/[a-z]+[0-9]");

  private NameCheck() {}

  public static void check(PodRef pod, String text) {
    for (Matcher name = NAMESPACED.matcher(text); name.find(); ) {
      Promise.NAMES_STAY_HIDDEN.require(
          name.group(1).equals(pod.namespace()), () -> "%s is told: %s".formatted(pod, text));
    }
  }
}
