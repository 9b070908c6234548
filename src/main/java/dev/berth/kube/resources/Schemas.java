package dev.berth.kube.resources;

import dev.berth.core.model.keys.Durations;

/** Parts of the CRDs' schemas that several fields share. */
public final class Schemas {
  public static final String GROUP = "berth.dev";
  public static final String VERSION = "v1alpha1";

  /** As Go writes one, or in days: {@code 1h30m}, {@code 1.5s}, {@code 0s}, {@code 7d}. */
  public static final String DURATION = Durations.PATTERN;

  /** A Kubernetes quantity that is not negative, a percentage, or a weight. */
  public static final String AMOUNT =
      "^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2}| ?%|w)?$";

  private static final String DNS_LABEL = "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$";

  public static final String LEVEL_NAME = DNS_LABEL;
  public static final int MOST_LEVELS = 32;
  public static final int MOST_DEVICE_ROWS = 256;

  public static final String OBJECT_NAME = "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$";
  public static final String EXTENDED_RESOURCE =
      "^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$";

  static final String QUEUE_NAME = OBJECT_NAME;
  static final String NAMESPACE = DNS_LABEL;
  static final String LABEL_KEY =
      "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$";

  /**
   * A map of amounts. Its values have no type, since {@code int-or-string} would refuse {@code
   * 0.5}: the pattern checks a string, and the minimum a number.
   */
  static final String AMOUNTS =
      "{\"additionalProperties\": {\"x-kubernetes-preserve-unknown-fields\": true, \"minimum\": 0, \"maxLength\": 64, \"pattern\": \""
          + AMOUNT
          + "\"}}";

  static final String NAMESPACES =
      "{\"items\": {\"type\": \"string\", \"pattern\": \"" + NAMESPACE + "\"}}";
  static final String PARTITIONS =
      "{\"items\": {\"type\": \"string\", \"pattern\": \"" + QUEUE_NAME + "\"}}";
  static final String LABEL_KEYS =
      "{\"items\": {\"type\": \"string\", \"pattern\": \"" + LABEL_KEY + "\"}}";

  private Schemas() {}
}
