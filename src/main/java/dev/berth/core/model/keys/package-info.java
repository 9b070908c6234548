/** Reading a pod's labels and annotations, Berth's own and the frameworks'. */
@NullMarked
package dev.berth.core.model.keys;

import org.jspecify.annotations.NullMarked;
