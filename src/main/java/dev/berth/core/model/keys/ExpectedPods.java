package dev.berth.core.model.keys;

import dev.berth.core.model.Resources;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Pods that do not exist yet, and what each of them will request. */
public record ExpectedPods(int count, Resources requests) {
  private static final Pattern AMOUNT =
      Pattern.compile("cpu=([0-9]{1,14})m|(?!cpu=)([-\\w./]{1,317})=([0-9]{1,14})");

  /** The one form in which the core reads requests, such as {@code cpu=500m,memory=1024}. */
  public static String write(Resources requests) {
    return requests.names().stream()
        .map(name -> name + "=" + requests.get(name) + (name.equals(Resources.CPU) ? "m" : ""))
        .collect(Collectors.joining(","));
  }

  /** Null unless the text is as {@link #write} gives it. */
  public static @Nullable Resources read(String text) {
    Resources requests = Resources.NONE;
    for (String part : text.split(",", -1)) {
      Matcher amount = AMOUNT.matcher(part);
      if (!amount.matches()) {
        return null;
      }
      boolean isCpu = amount.group(1) != null;
      String name = isCpu ? Resources.CPU : amount.group(2);
      if (requests.get(name) != 0) {
        return null;
      }
      requests = requests.plus(Resources.of(name, Long.parseLong(amount.group(isCpu ? 1 : 3))));
    }
    return requests;
  }

  public Resources total() {
    return requests.times(count);
  }

  public Resources footprint() {
    return requests.plus(Resources.of(Resources.PODS, 1));
  }
}
