; Four ways to make garbage. (demo n) runs them all, and each step in n doubles the work.

(define (repeat count action)
  (let loop ((i 0))
    (if (< i count) (begin (action i) (loop (+ i 1))))))

(define (sum count term)
  (let ((total 0))
    (repeat count (lambda (i) (set! total (+ total (term i)))))
    total))

; Short-lived trees, beside one that lives long.
(define (tree depth)
  (if (= depth 0) '() (cons (tree (- depth 1)) (tree (- depth 1)))))

(define (nodes tree)
  (if (null? tree) 0 (+ 1 (nodes (car tree)) (nodes (cdr tree)))))

(define (trees depth)
  (let ((kept (tree depth)))
    (+ (sum 64 (lambda (i) (nodes (tree (- depth 2))))) (nodes kept))))

; A queue, whose old last pair is made to point at each new one.
(define (queue size)
  (let ((front (list 0)))
    (let ((back front))
      (sum (* 8 size)
           (lambda (i)
             (set-cdr! back (list i))
             (set! back (cdr back))
             (if (< i size) 0 (begin (set! front (cdr front)) (car front))))))))

; A vector of closures, each replaced again and again.
(define (adder amount) (lambda (x) (+ x amount)))

(define (closures size)
  (let ((adders (vector)))
    (repeat size (lambda (i) (vector-push! adders (adder 0))))
    (repeat (* 8 size) (lambda (i) (vector-set! adders (remainder i size) (adder i))))
    (sum size (lambda (i) ((vector-ref adders i) 1)))))

; A table with string keys, which forgets its oldest entries.
(define (cache size)
  (let ((entries (table)))
    (sum (* 4 size)
         (lambda (i)
           (table-set! entries (string "key-" i) (list 'entry i))
           (let ((old (table-remove! entries (string "key-" (- i size)))))
             (if old (car (cdr old)) 0))))))

(define (demo n)
  (let ((size (+ 1 (nodes (tree n)))))
    (print "trees        " (trees n))
    (print "queue        " (queue size))
    (print "closures     " (closures size))
    (print "cache        " (cache size))))
