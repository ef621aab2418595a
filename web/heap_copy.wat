;; Copies bytes between Torchlet's memory and the engine's garbage-collected heap. `stash.ts` says why.
;; It is a module of its own because C++ cannot name that heap, and because older engines reject it.
(module
  (import "torchlet" "memory" (memory 1 65536))

  ;; A copy is a list of chunks of at most 32 KB, since larger objects do not start in the young generation.
  (type $vectors (array (mut v128)))
  (type $chunk (struct (field $vectors (ref $vectors)) (field $next (ref null $chunk))))

  ;; Copies `$count` vectors, at least one. It goes backwards, so that each chunk is made after its successor.
  (func (export "copy_out") (param $address i32) (param $count i32) (result (ref null $chunk))
    (local $list (ref null $chunk)) (local $vectors (ref null $vectors)) (local $length i32) (local $at i32) (local $from i32)
    (loop $each_chunk
      (local.set $length (i32.add (i32.and (i32.sub (local.get $count) (i32.const 1)) (i32.const 2047)) (i32.const 1)))
      (local.set $count (i32.sub (local.get $count) (local.get $length)))
      (local.set $from (i32.add (local.get $address) (i32.shl (local.get $count) (i32.const 4))))
      (local.set $vectors (array.new_default $vectors (local.get $length)))
      (local.set $at (i32.const 0))
      (loop $each_vector
        (array.set $vectors (local.get $vectors) (local.get $at) (v128.load (local.get $from)))
        (local.set $from (i32.add (local.get $from) (i32.const 16)))
        (br_if $each_vector (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $length))))
      (local.set $list (struct.new $chunk (ref.as_non_null (local.get $vectors)) (local.get $list)))
      (br_if $each_chunk (local.get $count)))
    (local.get $list))

  (func (export "copy_back") (param $list (ref null $chunk)) (param $address i32)
    (local $vectors (ref null $vectors)) (local $at i32)
    (loop $each_chunk
      (local.set $vectors (struct.get $chunk $vectors (local.get $list)))
      (local.set $at (i32.const 0))
      (loop $each_vector
        (v128.store (local.get $address) (array.get $vectors (local.get $vectors) (local.get $at)))
        (local.set $address (i32.add (local.get $address) (i32.const 16)))
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (br_if $each_vector (i32.lt_u (local.get $at) (array.len (local.get $vectors)))))
      (local.set $list (struct.get $chunk $next (local.get $list)))
      (br_if $each_chunk (i32.eqz (ref.is_null (local.get $list)))))))
