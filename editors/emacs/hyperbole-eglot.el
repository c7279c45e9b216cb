;;; Add this to your init file, then run M-x eglot in a buffer of prose.  -*- lexical-binding: t -*-
;; Eglot would take text-mode to mean every mode derived from it, YAML and HTML too, so plain text gets its own.
(define-derived-mode hyperbole-text-mode text-mode "Text")
(add-to-list 'major-mode-remap-alist '(text-mode . hyperbole-text-mode))
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               '((markdown-mode latex-mode rst-mode adoc-mode org-mode typst-ts-mode html-mode message-mode hyperbole-text-mode)
                 . ("hyperbole" "lsp"))))
(setq-default eglot-workspace-configuration '(:hyperbole (:level "strong")))
