package dev.berth.core.placement.fit;

/** Why a pod cannot use a node, in the order in which that is tested. */
enum Misfit {
  PARTITION("Partition"),
  SELECTOR("Selector"),
  UNSCHEDULABLE("Unschedulable"),
  TAINT("Taint"),
  VOLUME("Volume"),
  DEVICE("Device"),
  EXCLUDED("Excluded"),
  NO_DOMAIN("NoDomain"),
  NO_LEVEL("NoLevel"),
  NO_SEGMENT_DOMAIN("NoSegmentDomain"),
  MAINTENANCE("Maintenance"),
  OTHER_DOMAIN("OtherDomain"),
  OTHER_SEGMENT_DOMAIN("OtherSegmentDomain"),
  NOT_OFFERED("NotOffered"),
  NODE_HELD("NodeHeld"),
  TOO_SMALL("TooSmall"),
  NO_ROOM("NoRoom"),
  VOLUME_LIMIT("VolumeLimit"),
  DEVICE_IN_USE("DeviceInUse"),
  ISOLATED("Isolated"),
  SHARED("Shared"),
  MAX_PER_NODE("MaxPerNode"),
  CARDINALITY("Cardinality"),
  HOST_PORT("HostPort"),
  VOLUME_IN_USE("VolumeInUse"),
  ANTI_AFFINITY("AntiAffinity"),
  SPREAD("Spread"),
  AFFINITY("Affinity"),
  HELD_PEER("HeldPeer");

  private final String publicName;

  Misfit(String publicName) {
    this.publicName = publicName;
  }

  String publicName() {
    return publicName;
  }
}
