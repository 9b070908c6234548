/** Where a pod's volumes let it run, as kube-scheduler's four volume plugins judge that. */
@NullMarked
package dev.berth.core.volumes;

import org.jspecify.annotations.NullMarked;
