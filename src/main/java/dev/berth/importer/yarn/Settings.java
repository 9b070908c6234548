package dev.berth.importer.yarn;

import dev.berth.importer.Import;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The settings in force. It knows which were never asked for, so that none is lost in silence. */
final class Settings {
  static final String PREFIX = "yarn.scheduler.capacity.";

  private final NavigableMap<String, Setting> byKey = new TreeMap<>();
  private final Set<String> used = new HashSet<>();

  /** The last of duplicates wins. */
  Settings(List<Setting> settings, Import result) {
    for (Setting setting : settings) {
      Setting earlier = byKey.put(setting.key(), setting);
      if (earlier != null && !earlier.raw().equals(setting.raw())) {
        result.leaveOut(
            "%s (%s:%d)".formatted(earlier.key(), earlier.file(), earlier.line()),
            "A later property of the same name wins");
      }
    }
  }

  /** Marks the setting as dealt with. One with no value counts as unset. */
  Optional<Setting> use(String key) {
    return useEvenIfBlank(key).filter(setting -> !setting.raw().isBlank());
  }

  Optional<Setting> useEvenIfBlank(String key) {
    used.add(key);
    return Optional.ofNullable(byKey.get(key));
  }

  /** Looks at a setting that does not thereby carry over. */
  Optional<Setting> peek(String key) {
    return Optional.ofNullable(byKey.get(key)).filter(setting -> !setting.raw().isBlank());
  }

  boolean isOn(String key) {
    return use(key).filter(Setting::isTrue).isPresent();
  }

  /** What stands between {@code prefix} and {@code suffix} in each key that has both. */
  List<String> between(String prefix, String suffix) {
    return byKey.subMap(prefix, prefix + Character.MAX_VALUE).keySet().stream()
        .map(key -> key.substring(prefix.length()))
        .filter(rest -> rest.endsWith(suffix))
        .map(rest -> rest.substring(0, rest.length() - suffix.length()))
        .toList();
  }

  List<Setting> unused() {
    return byKey.values().stream().filter(setting -> !used.contains(setting.key())).toList();
  }
}
