# A lookup notices constants added, included and removed.
X = :top
module M; X = :module; end
class C; def self.go = X; end
p C.go
C.include M
p C.go
C.const_set(:X, :own)
p C.go, C.send(:remove_const, :X), C.go
