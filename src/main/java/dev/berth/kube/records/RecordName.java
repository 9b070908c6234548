package dev.berth.kube.records;

import java.util.regex.Pattern;

/**
 * Both parts are DNS labels.
 *
 * @param topic what kind of thing it holds, such as {@code usage}
 * @param key which one of its topic it is
 */
public record RecordName(String topic, String key) {
  private static final Pattern PART = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  public RecordName {
    if (!isPart(topic) || !isPart(key)) {
      throw new IllegalArgumentException(
          "a record's topic and key must be DNS labels, but are '%s' and '%s'"
              .formatted(topic, key));
    }
  }

  public static boolean isPart(String text) {
    return PART.matcher(text).matches();
  }

  @Override
  public String toString() {
    return topic + "." + key;
  }
}
