package dev.berth.importer;

import java.text.Normalizer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Hands out distinct names that are legal both for a Queue and as the value of a label. */
public final class Names {
  /** Every namespace reaches the queue of this name, so it is never handed out. */
  public static final String DEFAULT = "default";

  public static final String NO_SUCH_RESOURCE =
      "Kubernetes has no resource of this name. Add it under the name that the nodes offer";

  private static final int LONGEST = 63;
  private static final Pattern LEGAL = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
  private static final Pattern EXTENDED_RESOURCE =
      Pattern.compile(
          "[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?");

  private final Set<String> taken = new HashSet<>(Set.of(DEFAULT));

  /** The nearest legal name, numbered if that is taken. */
  public String claim(String wanted) {
    String base = legal(wanted);
    String name = base;
    for (int number = 2; !taken.add(name); number++) {
      String suffix = "-" + number;
      name = shortened(base, LONGEST - suffix.length()) + suffix;
    }
    return name;
  }

  public static String legal(String wanted) {
    String plain =
        Normalizer.normalize(wanted, Normalizer.Form.NFKD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "-")
            .replaceFirst("^-", "");
    return plain.isEmpty() ? "queue" : shortened(plain, LONGEST);
  }

  /** What Kubernetes calls a resource other than cpu and memory, if that is known. */
  public static Optional<String> extendedResource(String name) {
    if (name.equals("yarn.io/gpu") || name.equals("gpu.count")) {
      return Optional.of("nvidia.com/gpu");
    }
    return Optional.of(name)
        .filter(same -> EXTENDED_RESOURCE.matcher(same).matches() && !same.startsWith("yarn.io/"));
  }

  static boolean isLegal(String name) {
    return LEGAL.matcher(name).matches();
  }

  private static String shortened(String name, int length) {
    return name.substring(0, Math.min(length, name.length())).replaceFirst("-$", "");
  }
}
