package dev.berth.kube.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Mounts;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.ClaimInfo.State;
import dev.berth.core.model.storage.Location;
import dev.berth.core.model.storage.Reach;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.model.storage.Traits;
import dev.berth.kube.translate.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ClaimJoinTest {
  private static final Location ZONE_A = Location.of(Reach.of(LabelSelector.of("zone", "a")));
  private static final Mounts.Attachment HANDLE = new Mounts.Attachment("disks", "h");
  private static final Storage.Disk DISK = new Storage.Disk("v", ZONE_A, HANDLE, true, null);
  private static final ClaimInfo.Id DATA = new ClaimInfo.Id("lab", "data");

  private final List<ClaimInfo> seen = new ArrayList<>();
  private final List<StorageFact> facts = new ArrayList<>();
  private final ClaimJoin join =
      new ClaimJoin((before, after) -> seen.add(after), (before, after) -> facts.add(after));

  @Test
  void aClaimFollowsItsVolumeInWhateverOrderTheyArrive() {
    Storage.Claim claim = claim("v", "");

    join.claimChanged(null, claim);
    join.volumeChanged(null, DISK);
    join.volumeChanged(null, new Storage.Disk("other", Location.ANYWHERE, null, false, null));
    join.claimChanged(claim, null);
    join.volumeChanged(DISK, null);

    assertThat(seen)
        .containsExactly(
            new ClaimInfo(DATA, State.UNUSABLE, Location.ANYWHERE, null, null, false, ""),
            new ClaimInfo(DATA, State.BOUND, ZONE_A, null, HANDLE, false, ""),
            null);
  }

  @Test
  void anUnboundClaimFollowsItsClass() {
    Storage.Provisioner late = new Storage.Provisioner("local", true, null, Reach.EVERYWHERE);

    join.claimChanged(null, claim(null, "local"));
    join.classChanged(null, late);
    join.classChanged(late, null);

    assertThat(seen)
        .extracting(ClaimInfo::state)
        .containsExactly(State.UNUSABLE, State.WAITS_FOR_POD, State.UNUSABLE);
  }

  @Test
  void anAttachmentCountsWhileItsVolumeIsKnown() {
    Storage.Link link = new Storage.Link("a", "n1", "v", false);

    join.attachmentChanged(null, link);
    join.volumeChanged(null, DISK);
    join.volumeChanged(DISK, null);
    join.attachmentChanged(link, null);
    join.volumeChanged(null, DISK);

    assertThat(facts).containsExactly(new StorageFact.Attached("a", "n1", HANDLE, false), null);
  }

  private static Storage.Claim claim(@Nullable String volume, String storageClass) {
    Traits traits = new Traits(storageClass, 1, Set.of(), false, "");
    return new Storage.Claim(
        DATA, volume, traits, LabelSelector.EVERYTHING, null, "", volume != null, false);
  }
}
