;;; Add this to your init file, then run M-x eglot in a buffer of prose.  -*- lexical-binding: t -*-
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               '((markdown-mode latex-mode message-mode text-mode) . ("hyperbole" "lsp"))))
(setq-default eglot-workspace-configuration '(:hyperbole (:level "strong")))
