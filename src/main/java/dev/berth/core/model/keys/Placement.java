package dev.berth.core.model.keys;

import java.util.Arrays;
import java.util.Optional;

/** How a pod's node is chosen. */
public enum Placement {
  AUTO("Auto"),
  PROXIMITY("Proximity"),
  PROXIMITY_AVERAGE("ProximityAverage"),
  PROXIMITY_MINIMUM("ProximityMinimum"),
  PACK("Pack"),
  SPREAD("Spread");

  private final String publicName;

  Placement(String publicName) {
    this.publicName = publicName;
  }

  /** As users write it. */
  public String publicName() {
    return publicName;
  }

  public static Optional<Placement> named(String name) {
    return Arrays.stream(values())
        .filter(placement -> placement.publicName.equalsIgnoreCase(name))
        .findFirst();
  }
}
