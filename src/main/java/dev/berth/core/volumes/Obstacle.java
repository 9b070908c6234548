package dev.berth.core.volumes;

/**
 * Why a pod's volumes keep it off a node.
 *
 * @param subject the pod's own claim, disk or driver, and never another tenant's
 */
public record Obstacle(Kind kind, String subject) {
  public enum Kind {
    OUT_OF_REACH("out of reach of the volume of claim %s"),
    SELECTED_NODE("the volume of claim %s is being made for another node"),
    NO_SPARE("no available volume matches claim %s"),
    TOPOLOGY("outside the allowedTopologies of the class of claim %s"),
    CAPACITY("too little storage capacity for claim %s"),
    LIMIT("no room to attach its volumes of driver %s"),
    HELD("the storage that claim %s could use is held for other pods"),
    CLAIM_IN_USE("another pod uses the ReadWriteOncePod claim %s"),
    DISK_IN_USE("another pod there uses the disk %s");

    private final String words;

    Kind(String words) {
      this.words = words;
    }
  }

  @Override
  public String toString() {
    return kind.words.formatted(subject);
  }
}
