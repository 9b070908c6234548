package dev.berth.core.model.keys;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds where a pod's keys cannot mean what its author meant, so that it had better not start. */
public final class KeySlips {
  private static final String DOMAIN = "berth.dev";
  private static final Pattern OUR_DOMAIN = Pattern.compile("(.*[.])?berth([-_.][a-z]+)?");
  private static final Pattern WITHOUT_SLASH = Pattern.compile("berth[-_.]dev[-_.](.+)");
  private static final List<String> KNOWN =
      PodKeys.ALL.stream().map(key -> key.substring(Keys.PREFIX.length())).toList();

  /** A pod can have tens of thousands of keys, and must not keep the planner from other pods. */
  private static final int MOST_COMPARED = 32;

  private final PodInfo pod;
  private final List<String> problems = new ArrayList<>(0);
  private final List<String> nearMisses = new ArrayList<>(0);
  private int compared;

  private KeySlips(PodInfo pod) {
    this.pod = pod;
  }

  public static KeySlips of(PodInfo pod) {
    KeySlips slips = new KeySlips(pod);
    pod.annotations().keySet().forEach(key -> slips.checkSpelling("annotation", key));
    pod.labels().keySet().forEach(key -> slips.checkSpelling("label", key));
    if (PodKeys.readsEitherPlace(pod)) {
      pod.annotations().forEach((key, value) -> slips.checkValue(key, value.strip()));
    }
    Collections.sort(slips.problems);
    return slips;
  }

  /** Whether it is under Berth's prefix, or is a near miss of a key that is. */
  public static boolean isMeantForBerth(String key) {
    if (key.startsWith(Keys.PREFIX)) {
      return true;
    }
    String name = nameUnderOurDomain(key.toLowerCase(Locale.ROOT));
    return name != null && probablyMeant(name).isPresent();
  }

  /** A sentence to follow the names of unknown keys, if one of them is like a real key. */
  public static String hintFor(List<String> unknown) {
    return unknown.stream()
        .limit(MOST_COMPARED)
        .filter(key -> key.startsWith(Keys.PREFIX))
        .flatMap(key -> Spelling.suggestion(key.substring(Keys.PREFIX.length()), KNOWN).stream())
        .findFirst()
        .map(known -> ". The nearest key that it knows is " + Keys.PREFIX + known)
        .orElse("");
  }

  /** A sentence for each slip. */
  public List<String> problems() {
    return problems;
  }

  /** The misspelt keys among them. */
  public List<String> nearMisses() {
    return nearMisses;
  }

  private void checkSpelling(String place, String key) {
    String name =
        compared == MOST_COMPARED || PodKeys.ALL.contains(key)
            ? null
            : nameUnderOurDomain(key.toLowerCase(Locale.ROOT));
    if (name == null) {
      return;
    }
    compared++;
    String meant = probablyMeant(name).orElse(null);
    // Nothing is lost if the pod has the right key too.
    if (meant != null && PodKeys.valueOf(pod, meant) == null) {
      nearMisses.add(key);
      problems.add("the %s %s is probably meant to be %s".formatted(place, key, meant));
    }
  }

  private void checkValue(String key, String annotation) {
    boolean isName = PodKeys.NAMES.contains(key);
    if (!PodKeys.ALL.contains(key) || (isName && annotation.isEmpty())) {
      return;
    }
    String label = pod.labels().getOrDefault(key, "");
    if (isName && !Frameworks.isName(annotation)) {
      problems.add(
          "the annotation %s must be a name, of letters, digits, dots and dashes".formatted(key));
    } else if (!label.isEmpty() && !label.equals(annotation)) {
      problems.add(
          "the label %s is \"%s\", and the annotation of that name differs".formatted(key, label));
    }
  }

  private static Optional<String> probablyMeant(String name) {
    List<String> near = KNOWN.stream().filter(known -> Spelling.isNearMiss(name, known)).toList();
    return Spelling.nearest(name, near).map(known -> Keys.PREFIX + known);
  }

  /** Every key of every pod comes by here, so cheap tests go ahead of the patterns. */
  private static @Nullable String nameUnderOurDomain(String key) {
    int slash = key.indexOf('/');
    boolean namesBerth = key.contains("berth");
    if (slash < 0) {
      Matcher joined = namesBerth ? WITHOUT_SLASH.matcher(key) : null;
      return joined != null && joined.matches() ? joined.group(1) : null;
    }
    boolean ours =
        (namesBerth && OUR_DOMAIN.matcher(key).region(0, slash).matches())
            || (Math.abs(slash - DOMAIN.length()) <= 1
                && Spelling.isNearMiss(key.substring(0, slash), DOMAIN));
    return ours ? key.substring(slash + 1) : null;
  }
}
