package dev.berth.core.model.keys;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How many pods of each role a gang needs, written as {@code compute=2,store=1}. */
public final class RoleMinimums {
  /** Every pod of the gang may repeat them all. */
  public static final int MOST_ROLES = 64;

  private RoleMinimums() {}

  /** Null if the text is no such list. */
  public static @Nullable Map<String, Integer> read(String text) {
    String[] entries = text.split(",", MOST_ROLES + 1);
    if (entries.length > MOST_ROLES) {
      return null;
    }
    Map<String, Integer> minimums = new TreeMap<>();
    for (String entry : entries) {
      String[] pair = entry.split("=", 3);
      if (pair.length != 2
          || !Frameworks.isName(pair[0].strip())
          || !pair[1].strip().matches("[0-9]{1,6}")
          || minimums.put(pair[0].strip(), Integer.valueOf(pair[1].strip())) != null) {
        return null;
      }
    }
    return Collections.unmodifiableMap(minimums);
  }

  public static String write(Map<String, Integer> minimums) {
    return new TreeMap<>(minimums)
        .entrySet().stream()
            .map(role -> role.getKey() + "=" + role.getValue())
            .collect(Collectors.joining(","));
  }

  /** What can be used of another project's figures: nothing, if any of them cannot. */
  public static Map<String, Integer> usable(Map<String, Integer> stated) {
    Map<String, Integer> minimums = read(write(stated));
    return minimums != null && minimums.equals(stated) ? minimums : Map.of();
  }

  public static long total(Map<String, Integer> minimums) {
    return minimums.values().stream().mapToLong(Integer::longValue).sum();
  }
}
